import { BxError, type FieldIssue } from '@bx/contract';
import { type ComponentProps, useState } from 'react';

type Control = HTMLInputElement;

interface CheckedForm {
  props: Pick<ComponentProps<'form'>, 'noValidate' | 'onSubmit'>;
  /** For `Problem`: what the last check found. */
  error?: BxError;
  check: (form: HTMLFormElement) => boolean;
}

/** A browser words its own checks in its own language, which may not be the one that was chosen. */
export function useCheckedForm(submit: () => void): CheckedForm {
  const [error, setError] = useState<BxError>();

  function check(form: HTMLFormElement): boolean {
    const controls = [...form.querySelectorAll<Control>('input, select, textarea')];
    const issues = controls.flatMap((control) => issueOf(control) ?? []);
    const details = { issues };
    setError(issues.length > 0 ? new BxError('invalid_request', '', { details }) : undefined);
    return issues.length === 0;
  }

  const onSubmit: CheckedForm['props']['onSubmit'] = (event) => {
    event.preventDefault();
    const form = event.currentTarget;
    if (check(form)) submit();
    else form.querySelector<Control>(':invalid')?.focus();
  };
  return { props: { noValidate: true, onSubmit }, error, check };
}

function issueOf(control: Control): FieldIssue | undefined {
  const { validity, labels, type, min, max } = control;
  if (validity.valid || !control.willValidate) return undefined;
  const field = (labels?.[0]?.textContent ?? control.ariaLabel ?? '').replace(/\s*\*$/, '');
  if (validity.valueMissing && !validity.badInput) return { field, code: 'required' };
  if (validity.tooLong) return { field, code: 'too_long', limit: control.maxLength };
  if (validity.tooShort) return { field, code: 'too_short', limit: control.minLength };
  if (type !== 'number') return { field, code: 'invalid' };
  if (validity.rangeOverflow) return { field, code: 'too_big', limit: Number(max) };
  if (validity.rangeUnderflow) return { field, code: 'too_small', limit: Number(min) };
  return { field, code: 'invalid' };
}
