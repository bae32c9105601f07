import { read } from '../repository.js';
import { code, table } from './table.js';

/** The typings are also what `bx catalog stubs` gives editors. */
export function python() {
  const documented = /^( *)(?:def |class )?(\w+)(.*)\n *"""(.*)\."""$/gm;
  const text = read('sdk-stubs/typings/bx.pyi').replace(/\(\n +(.*)\n *\)/g, '($1)');
  const rows = [...text.matchAll(documented)].map(([line, indent, name, rest, meaning]) => {
    const names = [...rest!.matchAll(/[(,] ?(\**\w+): /g)].map(([, parameter]) => parameter);
    const call = line.includes('def ') && names.length > 0 ? `(${names.join(', ')})` : '';
    const suffix = call || (/^\(\)/.test(rest!) ? '()' : '');
    return [code(`${indent ? 'OPERATION' : 'bx'}.${name}${suffix}`), meaning!];
  });
  return table(['Name', 'Meaning'], rows);
}

export function javascript() {
  const text = read('sdk-stubs/typings/bx.d.ts');
  const documented = /\/\*\* (.*)\. \*\/\n *(?:readonly )?(\w+)(\(.*\)(?=: ))?/g;
  const rows = [...text.matchAll(documented)].map(({ 1: meaning, 2: name, 3: list, index }) => {
    const owner = index < text.indexOf('interface Bx ') ? 'OPERATION' : 'bx';
    const names = [...(list ?? '').replace(/{[^}]*}/g, '').matchAll(/(\w+\??): /g)].map(
      ([, parameter]) => parameter,
    );
    return [code(`${owner}.${name}${list ? `(${names.join(', ')})` : ''}`), meaning!];
  });
  return table(['Name', 'Meaning'], rows);
}
