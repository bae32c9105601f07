import type { Cell, Failure, OutputStream, Printed } from '@bx/contract';
import { Alert, Box, List, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';
import { Prose } from '../ui/text.js';
import { ArtifactPart } from './artifact-part.js';
import { CellPart } from './cell-part.js';
import classes from './cell.module.css';
import { FactNotes } from './fact-notes.js';
import { Marked } from './marked.js';
import { isOpen } from './progress.js';
import { isRows, ValueTable } from './value-table.js';

interface Props {
  cell: Cell;
  printed?: Printed;
  mark?: string;
}

/** Everything that came out of a cell: text, its value, charts, files and its error. */
export function Output({ cell, printed, mark }: Props): ReactNode {
  const { t } = useTranslation();
  const textOf = (stream: OutputStream): string => {
    const live = (isOpen(cell.status) && printed?.[stream]) || '';
    return live.length > cell[stream].length ? live : cell[stream];
  };
  const rows = isRows(cell.value) ? cell.value : undefined;
  const valueText = cell.valueText ?? (cell.value === null ? '' : JSON.stringify(cell.value));

  // A DataFrame that ends a cell is its value, and a file as well.
  const valueFile = rows && cell.artifacts.findLast(({ name }) => /^table-\d+\.csv$/.test(name));

  return (
    <>
      {cell.notices.map((notice, place) => (
        <Alert key={place} radius={0} role="note">
          {notice}
        </Alert>
      ))}
      <FactNotes facts={cell.facts} />
      {(['stdout', 'stderr'] as const).map(
        (stream) =>
          textOf(stream) && (
            <CellPart key={stream} title={t(`cell.${stream}`)}>
              <pre className={classes.output} tabIndex={0}>
                <Marked text={textOf(stream)} mark={mark} />
              </pre>
            </CellPart>
          ),
      )}
      {valueText && (
        <CellPart title={t('cell.value')}>
          {rows && <ValueTable rows={rows} columns={cell.valueColumns} mark={mark} />}
          {(!rows || (mark && valueText.includes(mark))) && (
            <pre
              className={classes.output}
              tabIndex={0}
              data-wraps={!valueText.includes('\n') || undefined}
            >
              <Marked text={valueText} mark={mark} />
            </pre>
          )}
        </CellPart>
      )}
      {cell.artifacts.map((artifact) => (
        <ArtifactPart key={artifact.id} artifact={artifact} isShownAbove={artifact === valueFile} />
      ))}
      {cell.error && <FailureNote failure={cell.error} radius={0} />}
    </>
  );
}

export function FailureNote({ failure, radius }: { failure: Failure; radius?: number }): ReactNode {
  const { t } = useTranslation();
  const { code, message, line, hints = [], traceback } = failure;
  const what = useTerm('errors')(code) ?? code;
  return (
    <Alert
      color={code === 'cancelled' ? 'gray' : 'red'}
      role="note"
      radius={radius}
      title={line ? t('cell.errorAt', { what, line }) : what}
      styles={{ body: { minWidth: 0 } }}
    >
      <Prose>{message}</Prose>
      {hints.length > 0 && (
        <List size="sm" mt={6}>
          {hints.map((hint, place) => (
            <List.Item key={place}>{hint}</List.Item>
          ))}
        </List>
      )}
      {traceback && (
        <Box component="details" mt={6}>
          <Text component="summary" size="xs" style={{ cursor: 'pointer' }}>
            {t('cell.traceback')}
          </Text>
          <pre className={classes.output} tabIndex={0} data-wraps>
            <Marked text={traceback} />
          </pre>
        </Box>
      )}
    </Alert>
  );
}
