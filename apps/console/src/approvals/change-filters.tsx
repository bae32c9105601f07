import { Button, Chip, Group, NativeSelect, TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { Toolbar } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import classes from './change-list.module.css';
import { idOf } from './facets.js';
import type { ChangeView } from './use-change-view.js';

export function ChangeFilters({ view }: { view: ChangeView }): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  const term = useTerm('status');
  const { concerns, facets, orders, choice, choose } = view;
  const { order } = choice;
  const orderPlace = orders.findIndex(({ name, way }) => name === order?.name && way === order.way);

  return (
    <>
      {concerns.map((concern) => {
        const isOn = idOf(concern) === choice.facet;
        const words = t(`changes.concerns.${concern.name}`, { count: concern.writes });
        return (
          <div
            key={concern.name}
            role="group"
            aria-label={words}
            className={classes.concern}
            data-concern={concern.name}
          >
            {words}
            <Button
              size="compact-sm"
              fz="xs"
              variant="default"
              onClick={() => choose({ facet: isOn ? '' : idOf(concern), search: '' })}
            >
              {t(isOn ? 'changes.showAll' : 'changes.showThese')}
            </Button>
          </div>
        );
      })}
      <Toolbar>
        <Group gap={6} flex="1 1 100%" role="group" aria-label={t('changes.summary')}>
          {facets.map((facet) => (
            <Chip
              key={idOf(facet)}
              size="xs"
              radius="sm"
              checked={idOf(facet) === choice.facet}
              onChange={(isOn) => choose({ facet: isOn ? idOf(facet) : '' })}
            >
              {facet.kind === 'status' ? term(facet.name) : revealHidden(facet.name)} ×{' '}
              {count(facet.writes)}
            </Chip>
          ))}
        </Group>
        <TextInput
          type="search"
          size="xs"
          flex="1 1 12rem"
          leftSection={<IconSearch size={14} />}
          aria-label={t('changes.search')}
          placeholder={t('changes.search')}
          value={choice.search}
          onChange={({ target }) => choose({ search: target.value })}
        />
        <NativeSelect
          size="xs"
          flex="1 1 12rem"
          aria-label={t('changes.sort')}
          value={orderPlace}
          onChange={({ target }) => choose({ order: orders[Number(target.value)] })}
          data={[
            { value: '-1', label: t('changes.order.asked') },
            ...orders.map(({ name, way }, place) => ({
              value: String(place),
              label: t(`changes.order.${way}`, { name: revealHidden(name) }),
            })),
          ]}
        />
      </Toolbar>
    </>
  );
}
