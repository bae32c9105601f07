import { type NewScriptParameter, parseJson, type ScriptCell } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { cellsWith } from './arguments.js';
import { parameterize } from './parameters.js';
import { codeBefore } from './tokens.js';

type Language = ScriptCell['language'];

/** @ stands for the parameter in the code that comes out. */
function bind(code: string, parameter: NewScriptParameter, language: Language = 'python') {
  const { cells, parameters } = parameterize([{ language, code }], [parameter]);
  return [cells[0]!.code.replaceAll(`bx_args["${parameter.name}"]`, '@'), parameters[0]!.default];
}

it.each<[string, string, unknown, Language?]>([
  ['min_days = 90  # min_days = 1\nf(90)', 'min_days = @  # min_days = 1\nf(90)', 90],
  ['f(min_days=-1.5, s="min_days=2")', 'f(min_days=@, s="min_days=2")', -1.5],
  ['min_days: int = 1_000', 'min_days: int = @', 1000],
  ["g({'min_days': '北京'})", "g({'min_days': @})", '北京'],
  ['min_days = [1,\n  2]\nx = min_days[1]', 'min_days = @\nx = min_days[1]', [1, 2]],
  ['min_days = True\nmin_days == False', 'min_days = @\nmin_days == False', true],
  ['f({ minDays: 90 }); // minDays: 1', 'f({ minDays: @ }); // minDays: 1', 90, 'javascript'],
  ['const minDays: number = 9;', 'const minDays: number = @;', 9, 'typescript'],
])('binds the literal that %j names', (code, bound, value, language = 'python') => {
  expect(bind(code, { name: 'min_days' }, language)).toEqual([bound, value]);
});

it('replaces every equal literal when told which, but no key or part of a string', () => {
  const code = 'f("open", {"open": 1}, "reopen", s == \'open\')';
  expect(bind(code, { name: 'state', replaces: 'open' })).toEqual([
    'f(@, {"open": 1}, "reopen", s == @)',
    'open',
  ]);
});

it.each([
  ['days = 30', 'days = 90', ['days = 30', 'days = @'], 90],
  ['days = 30', 'f(days)', ['days = @', 'f(days)'], 30],
  ['days = 90', 'f(days=90)', ['days = @', 'f(days=@)'], 90],
])('takes the value that stood when %j was followed by %j', (earlier, own, bound, value) => {
  const { cells, parameters } = parameterize(
    [
      { language: 'python', code: 'days = 1', isLeadUp: true },
      { language: 'python', code: earlier, isLeadUp: true },
      { language: 'python', code: own },
    ],
    [{ name: 'days' }],
  );
  const codes = cells.map(({ code }) => code.replace('bx_args["days"]', '@'));
  expect([codes, parameters[0]!.default]).toEqual([['days = 1', ...bound], value]);
});

it.each<[string, NewScriptParameter, RegExp]>([
  ['f(days=1); g(days=2)', { name: 'days' }, /several values in the code: 1, 2/],
  ['days = 30 * 3', { name: 'days' }, /is not in the code/],
  ['f(90)', { name: 'days', replaces: 9 }, /replaces 9, which is not in the code/],
  ['bx_args["days"]', { name: 'days' }, /needs a type or a default/],
  ['days = 9', { name: 'days', type: 'string' }, /is string, but its default is integer/],
])('says why %j cannot take %j', (code, parameter, message) => {
  expect(() => bind(code, parameter)).toThrow(message);
});

it("writes arguments as each language's own literals, with all their digits", () => {
  const args = parseJson('{"a": [null, true, 9007199254740993], "__proto__": "x"}') as object;
  const opening = (language: Language) =>
    cellsWith({ cells: [{ language, code: 'bx_args' }] }, { ...args })[0]!.code.split('\n')[0];
  expect(opening('python')).toBe(
    'bx_args = {"a": [None, True, 9007199254740993], "__proto__": "x"}',
  );
  expect(opening('javascript')).toBe(
    'var bx_args = {"a": [null, true, 9007199254740993n], ["__proto__"]: "x"};',
  );
});

it.each([
  ['a = 1\nb = f(\n1,\nbad)', 4, 'a = 1'],
  ['a = 1\nif a:\n  b = 2\nelse:\n  bad', 5, 'a = 1'],
  ['a = """\nb\n"""\n@bad\ndef f(): pass', 5, 'a = """\nb\n"""'],
  ['bad\na = 1', 1, ''],
])('cuts %j before the statement of line %i', (code, line, kept) => {
  expect(codeBefore({ language: 'python', code }, line)).toBe(kept);
});
