import type { Artifact } from '@bx/contract';
import { Anchor } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../api/client.js';
import { Dialog } from '../ui/dialog.js';
import { saveResponse } from '../ui/save-file.js';
import { Problem } from '../ui/states.js';

interface Props {
  artifact: Pick<Artifact, 'id' | 'name'>;
  children: ReactNode;
}

/** Downloads a cell's file. Left to the browser, a refusal would pass with no word of why. */
export function ArtifactLink({ artifact: { id, name }, children }: Props): ReactNode {
  const download = useMutation({
    mutationFn: async () => saveResponse(name, await client.openArtifact(id)),
  });
  return (
    <>
      <Anchor
        href={client.artifactUrl(id)}
        download={name}
        py={2}
        truncate
        onClick={(event) => {
          event.preventDefault();
          if (!download.isPending) download.mutate();
        }}
      >
        {children}
      </Anchor>
      {download.error && (
        <Dialog title={name} onClose={download.reset}>
          <Problem error={download.error} />
        </Dialog>
      )}
    </>
  );
}
