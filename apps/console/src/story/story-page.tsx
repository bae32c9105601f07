import type { StoryEvent } from '@bx/contract';
import { Button, Checkbox, Group, Stack, TextInput } from '@mantine/core';
import { IconRoute, IconSearch } from '@tabler/icons-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { AuditButton } from '../audit/audit-button.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded, LoadMore } from '../ui/states.js';
import { Episode } from './episode.js';

export default function StoryPage(): ReactNode {
  const { t } = useTranslation();
  const [{ id, only }, change] = useUrlState(['id', 'only']);
  // What is being typed gives way when the address changes, as by the Back button.
  const [draft, setDraft] = useState<{ of?: string; text: string }>();
  const text = draft && draft.of === id ? draft.text : (id ?? '');

  function search(event: SyntheticEvent): void {
    event.preventDefault();
    const wanted = text.trim();
    setDraft(undefined);
    if (wanted === id) void queries.resetQueries({ queryKey: ['story'] });
    else change({ id: wanted });
  }
  return (
    <Page
      title={t('story.title')}
      lead={t('story.lead')}
      actions={id && <AuditButton filter={{ businessId: id }} />}
    >
      <Panel>
        <form role="search" onSubmit={search}>
          <Group align="flex-end" gap="sm">
            <TextInput
              value={text}
              onChange={({ target }) => setDraft({ of: id, text: target.value })}
              flex="1 1 10rem"
              maw="24rem"
              label={t('story.id')}
              placeholder={t('story.idHint')}
              leftSection={<IconSearch size={16} />}
              maxLength={300}
            />
            <Button type="submit">{t('common.search')}</Button>
            <Checkbox
              mb={8}
              label={t('story.hideReads')}
              checked={Boolean(only)}
              onChange={({ target }) => change({ only: target.checked ? 'changes' : undefined })}
            />
          </Group>
        </form>
      </Panel>
      {id ? (
        <Story id={id} reads={!only} />
      ) : (
        <Panel>
          <Empty icon={IconRoute} title={t('story.start')} hint={t('story.startHint')} />
        </Panel>
      )}
    </Page>
  );
}

function Story({ id, reads }: { id: string; reads: boolean }): ReactNode {
  const { t } = useTranslation();
  // Each reading is itself recorded, so nothing here refreshes by itself.
  const pages = usePages(['story', id, reads], (page) => client.storyPage(id, { ...page, reads }), {
    staleTime: Infinity,
    gcTime: 0,
  });
  const empty = (
    <Panel>
      <Empty
        icon={IconSearch}
        title={t(reads ? 'story.empty' : 'story.unchanged', { id })}
        hint={t('story.emptyHint')}
      />
    </Panel>
  );
  return (
    <Stack>
      <Loaded query={pages} empty={empty}>
        {(events) =>
          episodesOf(events).map((episode) => (
            <Episode key={episode.at(-1)?.seq} events={episode} />
          ))
        }
      </Loaded>
      <LoadMore pages={pages} />
    </Stack>
  );
}

/** The events of each cell in the order in which they happened, with the latest cell first. */
function episodesOf(newestFirst: StoryEvent[]): [StoryEvent, ...StoryEvent[]][] {
  const byCell = Map.groupBy(newestFirst, ({ cellId, seq }) => cellId ?? seq);
  return [...byCell.values()].map((events) => events.toReversed() as [StoryEvent, ...StoryEvent[]]);
}
