import type { Json } from '@bx/contract';
import type { Page } from '@bx/plugin';
import { incompleteList, type ListCheck } from './list-check.js';
import type { NextPage } from './next-page.js';
import { unlessRefused } from './page-errors.js';
import type { FetchPage, PageResponse } from './page-facts.js';
import type { PageRows } from './page-rows.js';
import { countsPosition, type PagingPlan } from './paging-plan.js';

export interface FetchedPage {
  url: URL;
  response: PageResponse;
  page: Page;
  /** It was asked for from one row early, and that row has been taken off. */
  overlaps?: boolean;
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
    if (overlapping) {
      const fetched = await unlessRefused(this.fetch(overlapping));
      if (fetched && this.check.isSameRow(fetched.page.rows[0], rows.at(-1))) {
        const page = { ...fetched.page, rows: fetched.page.rows.slice(1) };
        return { ...fetched, page, overlaps: true };
      }
      // Either rows have moved, or the system takes only offsets that are whole pages.
      this.canOverlap = false;
    }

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
    return fetched;
  }

  private async fetch(url: URL): Promise<FetchedPage> {
    const response = await this.fetchPage(url);
    return { url, response, page: this.pageRows.of(response.body) };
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
