import type { Json } from '@bx/contract';
import type { Page } from '@bx/plugin';
import { incompleteList, type ListCheck, needsPaging } from './list-check.js';
import type { NextPage } from './next-page.js';
import { unlessRefused } from './page-errors.js';
import { type FetchPage, isRound, type PageResponse } from './page-facts.js';
import type { PageRows } from './page-rows.js';
import { withParameter } from './page-url.js';
import { countsPosition, type PagingPlan } from './paging-plan.js';

export interface FetchedPage {
  url: URL;
  response: PageResponse;
  page: Page;
  /** It was asked for from one row early, and that row has been taken off. */
  overlaps?: boolean;
  /** It showed that the first row's offset is 1. */
  countsFromOne?: boolean;
}

/**
 * Fetches the next page, and makes sure that no row fell between it and the last. If a row that
 * was already read is deleted, all later ones move up, and a page that is found by counting skips one.
 */
export class PageTurner {
  private canOverlap = true;
  private longestPage = 0;

  constructor(
    private readonly fetchPage: FetchPage,
    private readonly pageRows: PageRows,
    private readonly check: ListCheck,
  ) {}

  async turn(plan: PagingPlan, last: FetchedPage, next: NextPage): Promise<FetchedPage> {
    const { rows } = last.page;
    const overlapping = this.canOverlap && rows.length > 1 ? next.overlapping : undefined;
    const early = overlapping && (await unlessRefused(this.fetch(overlapping)));
    if (early && this.check.isSameRow(early.page.rows[0], rows.at(-1))) return overlapped(early);
    const isFirstPage = rows.length === this.check.rowCount;
    if (overlapping && isFirstPage && plan.style === 'offset' && this.placeOf(early, last) < 1)
      await this.assertCountsRows(plan, last);

    const fetched = await this.fetch(next.url);
    const wasFull = rows.length >= (this.longestPage || plan.size);
    this.longestPage = Math.max(this.longestPage, rows.length);
    const isCounted = next.isLink
      ? countsPosition(next.url)
      : plan.style === 'page' || !!next.overlapping;
    // A total that stays the same shows that nothing was deleted.
    const isUnwatched = isCounted && this.check.total === undefined;
    if (overlapping || (isUnwatched && (wasFull || fetched.page.rows.length > 0))) {
      await this.assertInPlace(last);
    }

    // No row has moved, so the system may count in some other way.
    const [one, two] = early?.page.rows ?? [];
    const isLast = (row: Json | undefined): boolean => this.check.isSameRow(row, rows.at(-1));
    const isOnlyRow = !!next.overlapping && this.check.rowCount === 1;
    if (plan.first === 0 && (isOnlyRow || isLast(two)) && isLast(fetched.page.rows[0]))
      return { ...overlapped(fetched), countsFromOne: true };
    if (!overlapping) return fetched;
    this.canOverlap = false;
    const takesWholePages = !early || this.placeOf(early, last) === 0;
    const hasEnded = one === undefined && !isRound(rows.length) && rows.length < plan.size;
    if (takesWholePages || hasEnded) return fetched;
    throw needsPaging(`\`${plan.position}\` does not lead to the rows that follow`);
  }

  private async fetch(url: URL): Promise<FetchedPage> {
    const response = await this.fetchPage(url);
    return { url, response, page: this.pageRows.of(response.body) };
  }

  /** Where a page's first row is on another page, or -1. */
  private placeOf(fetched: FetchedPage | undefined, { page }: FetchedPage): number {
    return page.rows.findIndex((row) => this.check.isSameRow(row, fetched?.page.rows[0]));
  }

  /** An offset that counts pages has other rows one step on; or two, if 0 and 1 are the same page. */
  private async assertCountsRows(plan: PagingPlan, first: FetchedPage): Promise<void> {
    const { position = '' } = plan;
    for (const number of [plan.first + 1, plan.first + 2]) {
      const other = await unlessRefused(this.fetch(withParameter(first.url, position, number)));
      const place = this.placeOf(other, first);
      if (!other?.page.rows.length || place > 0) return;
      if (place === 0) continue;
      await this.assertInPlace(first);
      throw incompleteList(
        `\`${position}\` counts pages, not rows. Set \`paging\` for this operation to \`{ style: page, page: ${position}, first: ${Math.min(number - 1, 1)} }\``,
      );
    }
  }

  private async assertInPlace({ url, page: { rows }, overlaps }: FetchedPage): Promise<void> {
    if (rows.length === 0) return;
    const again: Json[] = (await this.fetch(url)).page.rows.slice(overlaps ? 1 : 0);
    if (this.check.isSameRow(again[rows.length - 1], rows.at(-1))) return;
    throw incompleteList(
      'its rows moved between pages while it was read. Try again, in a fixed order. If rows differ at every read, name their key in `paging.id`',
    );
  }
}

function overlapped(fetched: FetchedPage): FetchedPage {
  return {
    ...fetched,
    page: { ...fetched.page, rows: fetched.page.rows.slice(1) },
    overlaps: true,
  };
}
