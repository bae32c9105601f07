import { Button, type ButtonProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { FormDialog } from './dialog.js';

interface Props extends Pick<ButtonProps, 'size' | 'leftSection'> {
  label: string;
  question: string;
  /** Of the button that confirms. */
  color?: string;
  act: () => Promise<unknown>;
  /** What will happen, and any fields. */
  children: ReactNode;
}

/** A button that asks before it acts, and shows in its dialog why it could not. */
export function ConfirmButton({
  label,
  question,
  color,
  act,
  children,
  ...look
}: Props): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const action = useMutation({ mutationFn: act, onSuccess: () => setAsking(false) });

  function ask(): void {
    action.reset();
    setAsking(true);
  }
  return (
    <>
      <Button variant="default" {...look} onClick={ask}>
        {label}
      </Button>
      {isAsking && (
        <FormDialog
          title={question}
          submit={{ label, color, run: action.mutate }}
          state={action}
          onClose={() => setAsking(false)}
        >
          {children}
        </FormDialog>
      )}
    </>
  );
}
