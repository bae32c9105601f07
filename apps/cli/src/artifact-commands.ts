import type { Command } from 'commander';
import { downloadRun, getArtifact } from './client/files.js';

export function addArtifactCommands(program: Command): void {
  const artifacts = program.command('artifacts').description('download charts, tables and files');

  artifacts
    .command('get <id>')
    .description('download one artifact')
    .option('-o, --output <file>', 'write it here, not to standard output')
    .action(getArtifact);

  artifacts
    .command('download <run-id>')
    .description("download all of a run's artifacts")
    .option('--output-dir <folder>', 'where to save them', '.')
    .action(downloadRun);
}
