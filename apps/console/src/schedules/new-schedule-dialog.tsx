import type { NewSchedule, Script } from '@bx/contract';
import { Checkbox, NativeSelect, Text, Textarea } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useNavigate } from 'react-router';
import { client } from '../api/client.js';
import { submitOnce } from '../api/submit-once.js';
import { useAgents } from '../catalog/directory.js';
import { useArguments } from '../scripts/use-arguments.js';
import { FormDialog } from '../ui/dialog.js';
import { Problem } from '../ui/states.js';
import { useTimetable } from './use-timetable.js';

interface Props {
  /** Without one, the dialog asks for an agent and a goal. */
  script?: Script;
  onClose: () => void;
}

export function NewScheduleDialog({ script, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const agents = useAgents();
  const names = agents.data?.map(({ name }) => name) ?? [];
  const [chosen, choose] = useState<string>();
  const agent = chosen ?? names[0];
  const [goal, setGoal] = useState('');
  const [dryRun, setDryRun] = useState(false);
  const args = useArguments(script?.parameters ?? []);
  const { fields, ...timetable } = useTimetable();
  const create = useMutation({
    mutationFn: (schedule: NewSchedule) =>
      submitOnce(schedule, (idempotencyKey) => client.createSchedule(schedule, { idempotencyKey })),
    onSuccess: ({ id }) => navigate(`/schedules/${id}`),
  });

  function run(): void {
    const values = args.check();
    const work = script
      ? { script: script.name, version: script.version, arguments: values }
      : { agent, goal };
    if (values) create.mutate({ ...work, ...timetable, dryRun });
  }
  return (
    <FormDialog
      title={
        script
          ? t('schedules.newOfScript', { name: script.name, version: script.version })
          : t('schedules.newOfGoal')
      }
      submit={{ label: t('schedules.create'), run }}
      state={create}
      onClose={onClose}
    >
      <Text>{t('schedules.effect')}</Text>
      {args.fields}
      {!script && (
        <>
          <Problem error={agents.error} retry={agents.refetch} />
          <Textarea
            data-autofocus
            required
            label={t('common.goal')}
            value={goal}
            onChange={({ target }) => setGoal(target.value)}
          />
          <NativeSelect
            label={t('common.agent')}
            value={agent ?? ''}
            onChange={({ target }) => choose(target.value)}
            data={names}
          />
        </>
      )}
      {fields}
      <Checkbox
        label={t('playground.dryRun')}
        checked={dryRun}
        onChange={({ target }) => setDryRun(target.checked)}
      />
    </FormDialog>
  );
}
