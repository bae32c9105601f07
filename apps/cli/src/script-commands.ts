import type { Command } from 'commander';

export function addScriptCommands(_program: Command): void {}
