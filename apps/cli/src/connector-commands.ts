import type { Command } from 'commander';

export function addConnectorCommands(_program: Command): void {}
