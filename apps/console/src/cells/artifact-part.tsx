import type { Artifact } from '@bx/contract';
import { Group, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useFormats } from '../locale/formats.js';
import { Loaded } from '../ui/states.js';
import { ArtifactLink } from './artifact-link.js';
import { CellPart } from './cell-part.js';
import classes from './cell.module.css';
import { ResultTable } from './result-table.js';

const MAX_PREVIEW_BYTES = 2_000_000;

/** In an img element, an SVG runs no script and loads nothing. HTML is only ever downloaded. */
const PICTURES = ['image/png', 'image/jpeg', 'image/svg+xml'];

interface Props {
  artifact: Artifact;
  isShownAbove: boolean;
}

export function ArtifactPart({ artifact, isShownAbove }: Props): ReactNode {
  const { t } = useTranslation();
  const { bytes } = useFormats();
  const { id, name, mediaType, size = 0, summary } = artifact;
  const isTable = mediaType.startsWith('text/csv') && size <= MAX_PREVIEW_BYTES && !isShownAbove;

  return (
    <CellPart title={name}>
      {PICTURES.includes(mediaType) && (
        <img className={classes.picture} src={client.artifactUrl(id)} alt={summary ?? name} />
      )}
      {isTable && <CsvPreview id={id} />}
      <Group gap={6} px="md" pb="sm" pt={isTable ? 'sm' : 0}>
        <IconDownload size={15} />
        <ArtifactLink artifact={artifact}>{t('cell.download', { name })}</ArtifactLink>
        <Text span c="dimmed">
          {bytes(artifact.size)}
        </Text>
      </Group>
    </CellPart>
  );
}

function CsvPreview({ id }: { id: string }): ReactNode {
  const table = useQuery({
    queryKey: ['artifact', id],
    staleTime: Infinity,
    async queryFn() {
      const { parse } = await import('csv-parse/browser/esm/sync');
      const text = await (await client.openArtifact(id)).text();
      return parse(text, { relax_column_count: true, relax_quotes: true });
    },
  });
  return (
    <Loaded query={table}>
      {([names = [], ...rows]) => <ResultTable names={names} rows={rows} cellsOf={(row) => row} />}
    </Loaded>
  );
}
