import { Button, Group, Modal, Stack } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Problem } from './states.js';
import { useCheckedForm } from './use-checked-form.js';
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
      <Modal.Content onClickCapture={ignoreSecondClick}>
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

/** It stays open while its request is on its way, since closing it would cancel nothing. */
export function FormDialog({ title, submit, state, onClose, children }: FormProps): ReactNode {
  const { t } = useTranslation();
  const form = useCheckedForm(() => state.isPending || submit.run());
  return (
    <Dialog title={title} onClose={() => state.isPending || onClose()}>
      <form {...form.props}>
        <Stack>
          {children}
          <Problem error={form.error ?? state.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" disabled={state.isPending} onClick={onClose}>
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

/** The second half of a double click would land on whatever button the first had brought there. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}
