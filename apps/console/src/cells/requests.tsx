import { type FormField, QuestionForm } from '@bx/client';
import type { Cell, InputRequest, NewAnswer } from '@bx/contract';
import { Alert, Anchor, Button, Group, Radio, Stack, Text, Textarea } from '@mantine/core';
import { IconMessageQuestion } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useFormats } from '../locale/formats.js';
import { useMe } from '../sign-in/me.js';
import { Problem } from '../ui/states.js';

const PROSE = { whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' } as const;

/** What a cell has asked its caller for. Only that person is given a form. */
export function Requests({ cell }: { cell: Cell }): ReactNode {
  const { t } = useTranslation();
  const { subject } = useMe();
  const { data: session } = useQuery({
    queryKey: ['session', cell.sessionId],
    queryFn: () => client.getSession(cell.sessionId),
  });
  const isMine = session?.subject === subject;
  const requests = cell.requests ?? [];
  const tools = requests.filter(({ kind }) => kind === 'tool').map(({ name }) => name);

  return (
    <Alert color="yellow" radius={0} py="sm" icon={<IconMessageQuestion />}>
      <Stack gap="md">
        {tools.length > 0 && t('request.tools', { names: [...new Set(tools)].join(', ') })}
        {requests.map((request) => {
          const { id, kind } = request;
          if (kind === 'tool' || !session) return null;
          if (!isMine)
            return <Text key={id}>{t('request.others', { subject: session.subject })}</Text>;
          return <OwnRequest key={id} request={request} />;
        })}
      </Stack>
    </Alert>
  );
}

/** A question with its form, or a link that the person must follow. */
export function OwnRequest({ request }: { request: InputRequest }): ReactNode {
  const { t } = useTranslation();
  const { kind, name, arguments: args } = request;
  if (kind === 'question') return <Question request={request} />;
  return (
    <Anchor href={String(args.url)} target="_blank" rel="noreferrer">
      {t('request.link', { name })}
    </Anchor>
  );
}

function Question({ request }: { request: InputRequest }): ReactNode {
  const { t } = useTranslation();
  const { fromNow } = useFormats();
  const [entered, setEntered] = useState<Record<string, string>>({});
  const form = new QuestionForm(request);
  const answer = useMutation({
    mutationFn: (given: NewAnswer) => client.answer(request.id, given),
    onSettled: () =>
      Promise.all(
        ['run', 'cell', 'questions'].map((key) => queries.invalidateQueries({ queryKey: [key] })),
      ),
  });

  return (
    <form
      aria-label={t('request.question')}
      onSubmit={(event) => {
        event.preventDefault();
        answer.mutate({ result: form.resultOf(entered) });
      }}
    >
      <Stack gap="xs">
        <Text fw={600} style={PROSE}>
          {form.text}
        </Text>
        {form.fields.map((field) => (
          <Field
            key={field.name}
            field={field}
            value={entered[field.name] ?? ''}
            onChange={(value) => setEntered({ ...entered, [field.name]: value })}
          />
        ))}
        <Problem error={answer.error} />
        <Group gap="xs">
          <Button
            type="submit"
            size="xs"
            loading={answer.isPending}
            disabled={form.fields.some(({ name, isRequired }) => isRequired && !entered[name])}
          >
            {t('request.send')}
          </Button>
          <Button
            size="xs"
            variant="default"
            onClick={() => answer.mutate({ error: 'The person chose not to answer.' })}
          >
            {t('request.decline')}
          </Button>
          <Text>{t('request.until', { time: fromNow(request.expiresAt) })}</Text>
        </Group>
      </Stack>
    </form>
  );
}

interface FieldProps {
  field: FormField;
  value: string;
  onChange: (value: string) => void;
}

function Field({ field, value, onChange }: FieldProps): ReactNode {
  const { t } = useTranslation();
  const { title = t('request.answer'), type, choices, isRequired } = field;
  const description = field.description ?? (type === 'json' && !choices && t('request.asJson'));
  const shared = { label: title, description, required: isRequired, value };
  const yesOrNo = [
    ['true', t('request.yes')],
    ['false', t('request.no')],
  ];
  const options = choices
    ? [...choices.keys()].map((label) => [label, label])
    : type === 'boolean' && yesOrNo;
  if (!options) {
    return <Textarea {...shared} autosize onChange={({ target }) => onChange(target.value)} />;
  }
  return (
    <Radio.Group {...shared} onChange={onChange}>
      <Stack gap={6} mt={6}>
        {options.map(([option, label]) => (
          <Radio key={option} value={option} label={label} />
        ))}
      </Stack>
    </Radio.Group>
  );
}
