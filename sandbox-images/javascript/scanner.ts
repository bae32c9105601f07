// The scanner's process: judges one cell per line of input, and never runs it.

import { onLines } from './lines.js';
import { CellSyntaxError } from './syntax/cell-syntax-error.js';
import { parseCell } from './syntax/parse-cell.js';
import { type Finding, findViolations } from './syntax/scan-rules.js';

const MAX_FINDINGS = 10;

interface ScanRequest {
  code: string;
  language: string;
  allow: string[];
}

function scan({ code, language, allow }: ScanRequest): object | undefined {
  try {
    const findings = findViolations(parseCell(code, language).tree, allow).slice(0, MAX_FINDINGS);
    const [first, ...others] = findings;
    if (!first) return undefined;
    const advice = new Set(findings.map((finding) => finding.advice));
    const hints = [...others.map(describe), ...advice];
    return { code: 'scan_rejected', message: describe(first), line: first.line, hints };
  } catch (error) {
    return CellSyntaxError.from(error).report(code);
  }
}

function describe({ line, problem, rule }: Finding): string {
  return `Line ${line}: ${problem.slice(0, 200)} (rule: ${rule})`;
}

onLines(process.stdin, (line) => {
  console.log(JSON.stringify({ error: scan(JSON.parse(line) as ScanRequest) }));
});
