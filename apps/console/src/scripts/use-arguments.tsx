import type { Json, ScriptParameter } from '@bx/contract';
import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { readArguments, textOfDefault, type Typed } from './read-arguments.js';

interface ArgumentForm {
  fields: ReactNode;
  /** The values to send. If there are none, the fields now say what is wrong. */
  check: () => Record<string, Json> | undefined;
}

/** A field for each of a script's parameters, filled with its default. */
export function useArguments(parameters: ScriptParameter[]): ArgumentForm {
  const { t } = useTranslation();
  const [typed, setTyped] = useState<Typed>(new Map());
  const [isChecked, setChecked] = useState(false);
  const { values, wrong } = readArguments(parameters, typed);

  const fields = parameters.map((parameter) => {
    const { name, type, description } = parameter;
    const initial = textOfDefault(parameter);
    const field = {
      label: name,
      description: description ?? t(`scripts.types.${type}`),
      required: parameter.default === undefined,
      error: isChecked && wrong.includes(name) && t(`scripts.needs.${type}`),
      value: typed.get(name) ?? initial,
      onChange: ({ target }: { target: { value: string } }) =>
        setTyped(new Map(typed).set(name, target.value)),
    };
    if (type === 'boolean') {
      const choices = [
        { value: 'true', label: t('request.yes') },
        { value: 'false', label: t('request.no') },
      ];
      return <NativeSelect key={name} {...field} data={initial ? choices : ['', ...choices]} />;
    }
    const isLong = type === 'array' || type === 'object' || initial.includes('\n');
    return isLong ? <Textarea key={name} {...field} /> : <TextInput key={name} {...field} />;
  });

  function check(): Record<string, Json> | undefined {
    setChecked(true);
    return wrong.length === 0 ? values : undefined;
  }
  return { fields, check };
}
