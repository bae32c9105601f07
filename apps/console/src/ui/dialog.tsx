import { Button, Group, Modal, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Problem } from './states.js';
import { useFocusRestored } from './use-focus-restored.js';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const { t } = useTranslation();
  useFocusRestored();
  return (
    <Modal.Root opened centered onClose={onClose} closeOnClickOutside={false} size={520}>
      <Modal.Overlay />
      <Modal.Content>
        <Modal.Header role="none">
          <Modal.Title>{title}</Modal.Title>
          <Modal.CloseButton aria-label={t('common.close')} />
        </Modal.Header>
        <Modal.Body>{children}</Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}

interface FormProps extends DialogProps {
  submit: { label: string; color?: string; run: () => void };
  state: { isPending: boolean; error: unknown };
}

export function FormDialog({ submit, state, children, ...dialog }: FormProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit.run();
        }}
      >
        <Stack>
          {children}
          <Problem error={state.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={dialog.onClose}>
              {t('common.cancel')}
            </Button>
            <Button type="submit" color={submit.color} loading={state.isPending}>
              {submit.label}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
