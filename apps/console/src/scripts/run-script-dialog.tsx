import type { Json, Script } from '@bx/contract';
import { Checkbox, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useNavigate } from 'react-router';
import { client } from '../api/client.js';
import { submitOnce } from '../api/submit-once.js';
import { FormDialog } from '../ui/dialog.js';
import { useArguments } from './use-arguments.js';

interface Props {
  script: Script;
  onClose: () => void;
}

export function RunScriptDialog({ script, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { name, version, parameters } = script;
  const { fields, check } = useArguments(parameters);
  const [dryRun, setDryRun] = useState(false);
  const start = useMutation({
    mutationFn(values: Record<string, Json>) {
      const wanted = { version, arguments: values, dryRun };
      return submitOnce({ name, ...wanted }, (idempotencyKey) =>
        client.runScript(name, wanted, { wait: false, idempotencyKey }),
      );
    },
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });

  function run(): void {
    const values = check();
    if (values) start.mutate(values);
  }
  return (
    <FormDialog
      title={t('scripts.runVersion', { name, version })}
      submit={{ label: t('scripts.run'), run }}
      state={start}
      onClose={onClose}
    >
      <Text>{t('scripts.runEffect')}</Text>
      {fields}
      <Checkbox
        label={t('playground.dryRun')}
        checked={dryRun}
        onChange={({ target }) => setDryRun(target.checked)}
      />
    </FormDialog>
  );
}
