import type { Run } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import classes from '../cells/cell.module.css';
import { isRows, ValueTable } from '../cells/value-table.js';
import { Panel } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';

/** A script's answer is what its code printed and returned, so none of it is Markdown. */
export function ScriptResult({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  const { output, answer = '', cells } = run;
  const last = cells.findLast(({ stdout, valueText }) => stdout || valueText);
  const text = isRows(output) ? last?.stdout : answer || t('run.noResult');
  return (
    <Panel flush title={t('run.answer')}>
      {text && (
        <pre className={classes.output} style={{ paddingTop: 12 }} tabIndex={0}>
          {revealHidden(text)}
        </pre>
      )}
      {isRows(output) && <ValueTable rows={output} columns={last?.valueColumns} />}
    </Panel>
  );
}
