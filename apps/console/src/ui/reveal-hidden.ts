/** Controls, zero-width spaces, and the marks that reorder the text around them. */
const HIDDEN = /[^\P{Cc}\t\n\r]|[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]/gu;

/** Spells out characters that could make a value or code read as something that it is not. */
export function revealHidden(text: string): string {
  return text.replace(HIDDEN, (character) => {
    return `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}
