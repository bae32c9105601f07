import type { Command } from 'commander';
import { addApprovalCommands } from './approval-commands.js';
import { addArtifactCommands } from './artifact-commands.js';
import { addAuditCommands } from './audit-commands.js';
import { addCatalogCommands } from './catalog-commands.js';
import { exec } from './client/exec.js';
import { run } from './client/run.js';
import { undo } from './client/undo.js';
import { addConnectorCommands } from './connector-commands.js';
import { addEvalCommand } from './eval-command.js';
import { addKeyCommands } from './key-commands.js';
import { addScheduleCommands } from './schedule-commands.js';
import { addScriptCommands } from './script-commands.js';

export function addClientCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const agent = [
    '--agent <name>',
    "the agent (default: $BX_AGENT, or the tenant's only one)",
  ] as const;
  const session = ['--session <id>', "continue with this session's variables"] as const;
  const file = [
    '--file <path>',
    'upload a file, which the code finds under inputs/; may be repeated',
    (path: string, earlier: string[] = []): string[] => [...earlier, path],
  ] as const;
  const outputDir = ['--output-dir <folder>', 'save the artifacts here'] as const;
  program.commandsGroup('Clients, which read BX_URL and BX_API_KEY:');

  program
    .command('run <goal>')
    .description('give an agent a goal, and show its steps')
    .option(...agent)
    .option(...session)
    .option(...file)
    .option(...outputDir)
    .option('--schema <file>', 'a JSON Schema that the answer must fit')
    .option('--dry-run', 'show the writes, and send none')
    .option(...json)
    .action(run);

  program
    .command('exec <file>')
    .description('run a file of code, or - for standard input, as one cell')
    .option(...agent)
    .option(...session)
    .option(...file)
    .option(...outputDir)
    .option('--dry-run', 'show the writes, and send none')
    .option('--language <name>', "the code's language (default: by the file's extension)")
    .option(...json)
    .action(exec);

  program
    .command('undo <id>')
    .description('take back the writes of a run or a cell')
    .option(...json)
    .action(undo);

  program
    .command('mcp')
    .description("serve bx's tools to an MCP client, on standard input and output")
    .option('--agent <name>', 'offer only this agent (default: $BX_AGENT, or all)')
    .action(async (options: { agent?: string }) => (await import('./client/mcp.js')).mcp(options));

  addEvalCommand(program);
  addArtifactCommands(program);
  addCatalogCommands(program);
  addScriptCommands(program);
  addScheduleCommands(program);
  addAuditCommands(program);
  addApprovalCommands(program);
  addConnectorCommands(program);
  addKeyCommands(program);
}
