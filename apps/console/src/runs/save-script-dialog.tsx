import type { Run, Script } from '@bx/contract';
import { Alert, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { submitOnce } from '../api/submit-once.js';
import { CodeBlock } from '../ui/code-block.js';
import { Dialog, FormDialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { Tag } from '../ui/status.js';

export function SaveScriptDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const [parameters, setParameters] = useState('');
  const save = useMutation({
    mutationFn() {
      const script = {
        runId: run.id,
        name: name.trim(),
        description: description.trim() || undefined,
        parameters: parameters.match(/[^\s,，、]+/g)?.map((parameter) => ({ name: parameter })),
      };
      return submitOnce(script, (idempotencyKey) => client.saveScript(script, { idempotencyKey }));
    },
  });

  if (save.data) {
    return (
      <Dialog
        title={t('script.saved', { name: save.data.name, version: save.data.version })}
        onClose={onClose}
      >
        <Saved script={save.data} />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={t('script.title')}
      submit={{ label: t('script.save'), run: save.mutate }}
      state={save}
      onClose={onClose}
    >
      <Text size="sm">{t('script.whoSees')}</Text>
      {run.dryRun && (
        <Alert color="yellow" role="note">
          {t('script.fromDryRun')}
        </Alert>
      )}
      <TextInput
        data-autofocus
        required
        label={t('common.name')}
        description={t('script.nameHint')}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Textarea
        label={t('common.description')}
        description={t('script.descriptionHint')}
        value={description}
        onChange={({ target }) => setDescription(target.value)}
      />
      <TextInput
        label={t('common.parameters')}
        description={t('script.parametersHint')}
        value={parameters}
        onChange={({ target }) => setParameters(target.value)}
      />
    </FormDialog>
  );
}

function Saved({ script: { name, parameters, cells } }: { script: Script }): ReactNode {
  const { t } = useTranslation();
  return (
    <Stack gap="sm">
      <Text>{t('script.howToRun')}</Text>
      <CodeBlock language="text" code={`bx scripts run ${name}`} />
      <Facts of={parameters.map((one) => [one.name, JSON.stringify(one.default)])} />
      {cells.map(({ language, code, dryRun }, place) => (
        <Panel
          key={place}
          flush
          title={t('cell.numbered', { number: place + 1 })}
          aside={dryRun && <Tag>{t('script.staysDry')}</Tag>}
        >
          <CodeBlock language={language} code={code} />
        </Panel>
      ))}
    </Stack>
  );
}
