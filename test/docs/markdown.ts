import { read } from './repository.js';

const FENCE = /^( *)```(.*)\n([^]*?)^\1```$/gm;

export interface Block {
  language: string;
  /** The words after the language, which a reader does not see. */
  tags: string[];
  text: string;
}

export function blocksOf(page: string): Block[] {
  return [...read(page).matchAll(FENCE)].map(([, , info, text]) => {
    const [language, ...tags] = info!.split(' ');
    return { language: language!, tags, text: text! };
  });
}

export function proseOf(markdown: string) {
  return markdown.replace(FENCE, '');
}

/** As GitHub makes them from the headings. */
export function anchorsOf(markdown: string) {
  return [...proseOf(markdown).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}
