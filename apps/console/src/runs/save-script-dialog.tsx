import { Text, Textarea, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { CodeBlock } from '../ui/code-block.js';
import { Dialog, FormDialog } from '../ui/dialog.js';

export function SaveScriptDialog({
  runId,
  onClose,
}: {
  runId: string;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const [parameters, setParameters] = useState('');
  const save = useMutation({
    mutationFn: () =>
      client.saveScript({
        runId,
        name: name.trim(),
        description: description.trim() || undefined,
        parameters: parameters.match(/[^\s,，、]+/g)?.map((parameter) => ({ name: parameter })),
      }),
  });

  if (save.data) {
    return (
      <Dialog
        title={t('script.saved', { name: save.data.name, version: save.data.version })}
        onClose={onClose}
      >
        <Text mb="sm">{t('script.howToRun')}</Text>
        <CodeBlock language="text" code={`bx scripts run ${save.data.name}`} />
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
