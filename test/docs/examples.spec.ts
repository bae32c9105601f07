import { configSchema } from '@bx/config';
import { expect, it } from '@jest/globals';
import { configWith, isConfig, secretsFor } from './guide-config.js';
import { blocksOf } from './markdown.js';
import { PROGRAM } from './reference/commands.js';
import { PAGES, read } from './repository.js';

/** What is wrong with a line such as `audit list --kind call`, by the command line's own tree. */
function unknownIn(line: string) {
  const words = line.split(/\s+/);
  let command = PROGRAM;
  for (const word of words) {
    const next = command.commands.find((known) => known.name() === word);
    if (next) command = next;
    else if (command.commands.length === 0 || command.registeredArguments.length > 0) break;
    else if (/^[a-z]/.test(word) && word !== 'help') return [word];
    else break;
  }
  const options = [command, ...command.commands].flatMap((each) => each.options);
  return words.filter((word) => /^--\w/.test(word) && !options.some(({ long }) => long === word));
}

it('tells a wrong command or option from a right one', () => {
  const lines = ['audit list --kind call', 'audit lost', 'up --prot 1'];
  expect(lines.map(unknownIn)).toEqual([[], ['lost'], ['--prot']]);
});

it.each(PAGES)('%s shows only commands and options that exist', (page) => {
  const inProse = read(page).match(/(?<=`bx )[^`]+(?=`)/g) ?? [];
  const inBlocks = blocksOf(page)
    .filter(({ language }) => language === 'sh')
    .flatMap(
      ({ text }) => text.replace(/ #.*/g, '').match(/(?<=(?:^|\||=\S+|bin\/) ?bx ).*/gm) ?? [],
    );
  expect([...inProse, ...inBlocks].filter((line) => unknownIn(line).length > 0)).toEqual([]);
});

it.each(PAGES.filter((page) => blocksOf(page).some(isConfig)))(
  '%s shows only config that fits the schema',
  (page) => {
    const config = configWith(blocksOf(page).flatMap((b) => (isConfig(b) ? b.text : [])));
    const values = { ...secretsFor(config, page), DWH_URL: 'postgres://localhost/sales' };
    const text = JSON.stringify(config).replace(
      /\$\{(\w+)}/g,
      (_, name: 'DWH_URL') => values[name],
    );
    expect(configSchema.safeParse(JSON.parse(text)).error?.issues).toBeUndefined();
  },
);
