import { type Attributes, invalidField, isJsonText, type Key } from '@bx/contract';
import {
  Alert,
  Button,
  Checkbox,
  CopyButton,
  Group,
  JsonInput,
  Stack,
  TextInput,
} from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { submitOnce } from '../api/submit-once.js';
import { useRoleNames } from '../catalog/directory.js';
import { Dialog, FormDialog } from '../ui/dialog.js';
import { Problem } from '../ui/states.js';

export function NewKeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const known = useRoleNames();
  const [subject, setSubject] = useState('');
  const [label, setLabel] = useState('');
  const [roles, setRoles] = useState<string[]>([]);
  const [attributes, setAttributes] = useState('');
  const [expiry, setExpiry] = useState('');
  const create = useMutation({
    mutationFn() {
      const json = attributes.trim() || '{}';
      if (!isJsonText(json)) throw invalidField({ field: 'attributes', code: 'invalid' }, '');
      const key = {
        subject: subject.trim(),
        label: label.trim() || undefined,
        roles,
        attributes: JSON.parse(json) as Attributes,
        expiresAt: expiry ? new Date(expiry).toISOString() : undefined,
      };
      return submitOnce(key, (idempotencyKey) => client.createKey(key, { idempotencyKey }));
    },
    onSuccess: () => void queries.invalidateQueries({ queryKey: ['keys'] }),
    // The secret leaves the page's memory with this dialog.
    gcTime: 0,
  });

  if (create.data) return <SecretDialog created={create.data} onClose={onClose} />;
  return (
    <FormDialog
      title={t('keys.create')}
      submit={{ label: t('keys.create'), run: create.mutate }}
      state={create}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        required
        label={t('keys.subject')}
        description={t('keys.subjectHint')}
        maxLength={200}
        value={subject}
        onChange={({ target }) => setSubject(target.value)}
      />
      <TextInput
        label={t('keys.label')}
        description={t('keys.labelHint')}
        maxLength={200}
        value={label}
        onChange={({ target }) => setLabel(target.value)}
      />
      <Checkbox.Group label={t('keys.roles')} value={roles} onChange={setRoles}>
        <Group mt={6} style={{ gap: '8px 28px' }}>
          {known.names.map((role) => (
            <Checkbox key={role} value={role} label={role} />
          ))}
        </Group>
      </Checkbox.Group>
      <Problem error={known.error} />
      <TextInput
        type="datetime-local"
        max="8999-12-31T23:59"
        label={t('keys.expires')}
        description={t('keys.expiresHint')}
        value={expiry}
        onChange={({ target }) => setExpiry(target.value)}
      />
      <JsonInput
        label={t('keys.attributes')}
        description={t('keys.attributesHint')}
        placeholder='{ "region": "EU" }'
        validationError={t('keys.notJson')}
        value={attributes}
        onChange={setAttributes}
      />
    </FormDialog>
  );
}

function SecretDialog({
  created: { subject, secret },
  onClose,
}: {
  created: Key;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog title={t('keys.keyOf', { subject })} onClose={onClose}>
      <Stack>
        <Alert color="yellow">{t(secret ? 'keys.shownOnce' : 'keys.secretLost')}</Alert>
        {secret && (
          <TextInput
            data-autofocus
            readOnly
            label={t('signIn.key')}
            value={secret}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 13 } }}
            onFocus={({ target }) => target.select()}
          />
        )}
        <Group justify="flex-end" gap="xs">
          {secret && isSecureContext && (
            <CopyButton value={secret}>
              {({ copied, copy }) => (
                <Button variant="default" onClick={copy}>
                  {t(copied ? 'keys.copied' : 'keys.copy')}
                </Button>
              )}
            </CopyButton>
          )}
          <Button onClick={onClose}>{t('keys.done')}</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
