import { Button, Checkbox, Group, Stack, Text, Textarea } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Panel } from '../ui/panel.js';
import { Problem } from '../ui/states.js';
import type { Workspace } from './use-workspace.js';

const CODE_STYLE = {
  fontFamily: 'var(--mantine-font-family-monospace)',
  fontSize: 13,
  fontVariantLigatures: 'none',
};

interface Props {
  label: string;
  placeholder?: string;
  action: string;
  isCode?: boolean;
  workspace: Workspace;
  send: (text: string) => Promise<unknown>;
  /** More controls, beside the dry run's. */
  children?: ReactNode;
}

/** Where a goal or a cell is written. The text stays until the server has taken it. */
export function Composer({
  label,
  placeholder,
  action,
  isCode,
  workspace: { takesWork, dryRun, setDryRun },
  send,
  children,
}: Props): ReactNode {
  const { t } = useTranslation();
  const [text, setText] = useState('');
  const sending = useMutation({
    mutationFn: send,
    onSuccess: (_result, sent) => setText((current) => (current === sent ? '' : current)),
  });
  const maySend = takesWork && !sending.isPending && text.trim() !== '';

  return (
    <Panel>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (maySend) sending.mutate(text);
        }}
      >
        <Stack gap="sm">
          <Textarea
            label={label}
            placeholder={placeholder}
            autosize
            minRows={isCode ? 6 : 3}
            maxRows={20}
            spellCheck={!isCode}
            autoCapitalize={isCode ? 'off' : undefined}
            styles={{ input: isCode ? CODE_STYLE : {}, label: { marginBottom: 6 } }}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
              if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
            }}
          />
          <Problem error={sending.error} />
          <Group>
            {children}
            <Checkbox
              label={t('playground.dryRun')}
              checked={dryRun}
              onChange={({ target }) => setDryRun(target.checked)}
            />
            <Group ml="auto" gap="sm">
              <Text size="xs" c="dimmed" visibleFrom="sm">
                Ctrl + Enter
              </Text>
              <Button
                type="submit"
                disabled={!takesWork || !text.trim()}
                loading={sending.isPending}
              >
                {action}
              </Button>
            </Group>
          </Group>
        </Stack>
      </form>
    </Panel>
  );
}
