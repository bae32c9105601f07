import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';

interface Props {
  label: string;
  /** An instant, so that a shared link means the same in every time zone. Empty for none. */
  value: string;
  onChange: (instant: string) => void;
  onBlur: () => void;
}

/** A date and time in the reader's own zone. One that is half entered counts as none. */
export function MomentInput({ value, onChange, ...rest }: Props): ReactNode {
  const [typed, setTyped] = useState({ text: '', instant: '' });
  return (
    <TextInput
      {...rest}
      type="datetime-local"
      min="1970-01-01T00:00"
      max="8999-12-31T23:59"
      value={typed.instant === value ? typed.text : toLocalTime(value)}
      onChange={({ target }) => {
        const instant = (target.validity.valid && new Date(target.value).toJSON()) || '';
        setTyped({ text: target.value, instant });
        onChange(instant);
      }}
    />
  );
}

function toLocalTime(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}
