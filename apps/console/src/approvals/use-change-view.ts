import { type ReviewedChange, scalarText } from '@bx/contract';
import { useDeferredValue, useMemo, useState } from 'react';
import { compareChange, type Comparison } from './compare-change.js';
import { type Concern, concernsOf, type Facet, facetsOf, idOf } from './facets.js';
import { inOrder, type Order, ordersOf } from './orders.js';
import { findOutliers, type Oddity } from './outliers.js';
import { columnsOf } from './written-values.js';

interface Choice {
  search: string;
  /** The id of a facet, or empty. */
  facet: string;
  order?: Order;
  page: number;
}

export interface ChangeView {
  concerns: Facet<Concern>[];
  facets: Facet[];
  orders: Order[];
  oddities: Map<Comparison, Oddity[]>;
  choice: Choice;
  /** Goes back to the first page, unless it names another. */
  choose: (changes: Partial<Choice>) => void;
  /** The writes that pass the filters, in the chosen order. */
  found: Comparison[];
}

/** Each step is remembered, so that a key press goes through thousands of writes only to match them. */
export function useChangeView(changes: ReviewedChange[]): ChangeView {
  const [choice, setChoice] = useState<Choice>({ search: '', facet: '', page: 1 });
  const studied = useMemo(() => {
    const all = changes.map(compareChange);
    const [columns, oddities] = [columnsOf(all), findOutliers(all)];
    const [concerns, facets] = [concernsOf(all, oddities), facetsOf(all)];
    const texts = new Map(all.map((write) => [write, textOf(write)]));
    return { all, columns, oddities, concerns, facets, texts, orders: ordersOf(columns) };
  }, [changes]);

  const { order, facet: facetId } = choice;
  const sorted = useMemo(
    () => (order ? inOrder(studied.all, studied.columns, order) : studied.all),
    [studied, order],
  );
  const search = useDeferredValue(choice.search).trim().toLowerCase();
  const found = useMemo(() => {
    const facet = [...studied.concerns, ...studied.facets].find((one) => idOf(one) === facetId);
    return sorted.filter(
      (write) => (facet?.matches(write) ?? true) && studied.texts.get(write)?.includes(search),
    );
  }, [studied, sorted, facetId, search]);

  return {
    ...studied,
    choice,
    choose: (wanted) => setChoice({ ...choice, page: 1, ...wanted }),
    found,
  };
}

function textOf({ change, rest, fields }: Comparison): string {
  const values = fields.flatMap(({ name, before, after }) => [name, before ?? '', after ?? '']);
  return [change.operation, ...rest.flat(), ...values].map(scalarText).join('\n').toLowerCase();
}
