import type { Figure } from '@bx/contract';
import type { Element, ElementContent, Root, Text } from 'hast';

/**
 * A rehype step that wraps each figure of an answer in `<data value="its index">`. Figures are
 * offsets into the Markdown, so each is looked for in the text that was parsed from there.
 */
export function markFigures(source: string, figures: Figure[]): () => (tree: Root) => void {
  const waiting = new Set(figures);

  function split(node: Text, from: number, to: number): ElementContent[] {
    const pieces: ElementContent[] = [];
    let done = 0;

    for (const figure of waiting) {
      if (figure.start < from || figure.end > to) continue;
      // Escapes shift the offsets, but not which occurrence of its text a figure is.
      const earlier = source.slice(from, figure.start).split(figure.text).length - 1;
      const parts = node.value.split(figure.text);
      const at = parts.slice(0, earlier + 1).join(figure.text).length;
      if (parts.length <= earlier + 1 || at < done) continue;

      waiting.delete(figure);
      pieces.push(text(node.value.slice(done, at)), {
        type: 'element',
        tagName: 'data',
        properties: { value: String(figures.indexOf(figure)) },
        children: [text(figure.text)],
      });
      done = at + figure.text.length;
    }
    return [...pieces, text(node.value.slice(done))];
  }

  function walk(parent: Root | Element): void {
    parent.children = (parent.children as ElementContent[]).flatMap((child) => {
      // A figure becomes a link, and links do not nest.
      if (child.type === 'element' && child.tagName !== 'a') walk(child);
      if (child.type !== 'text') return [child];
      const { start, end } = child.position ?? parent.position ?? {};
      return split(child, start?.offset ?? 0, end?.offset ?? 0);
    });
  }

  return () => (tree) => {
    for (const figure of figures) waiting.add(figure);
    walk(tree);
  };
}

function text(value: string): Text {
  return { type: 'text', value };
}
