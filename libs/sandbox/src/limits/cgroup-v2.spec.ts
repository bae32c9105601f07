import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { cgroupV2 } from './cgroup-v2.js';

// A plain folder stands in for the cgroup tree, so this checks the files' names and formats only.
// The containment tests exercise the real thing on hosts that delegate it.
let parent: string;
const write = (file: string, text: string) => writeFileSync(join(parent, file), text);
const read = (file: string) => readFileSync(join(parent, file), 'utf8');

beforeEach(() => {
  parent = mkdtempSync(join(tmpdir(), 'bx-test-'));
  write('cgroup.controllers', 'cpuset cpu io memory pids\n');
  write('cgroup.procs', `${process.pid}\n`);
  mkdirSync(join(parent, 'box'));
});
afterEach(() => rmSync(parent, { recursive: true }));

it('moves this process aside, enables the controllers and sets the limits', () => {
  const layout = cgroupV2(parent);
  layout.limitCpuAndTasks('box', 1, 64);
  layout.limitMemory('box', 1024);
  expect(
    [
      'bx-platform/cgroup.procs',
      'cgroup.subtree_control',
      'box/cpu.max',
      'box/pids.max',
      'box/memory.max',
    ].map(read),
  ).toEqual([`${process.pid}`, '+cpu +memory +pids', '100000 100000', '64', '1024']);
});

it('keeps one kill for memory from taking the whole container', () => {
  write('memory.oom.group', '1\n');
  cgroupV2(parent);
  expect(read('memory.oom.group')).toBe('0');
});

it('reads CPU time and breaches', () => {
  const layout = cgroupV2(parent);
  write('box/cpu.stat', 'usage_usec 2500\nuser_usec 2000\n');
  write('box/pids.events', 'max 0\n');
  write('box/memory.events', 'max 9\noom 1\noom_kill 0\noom_group_kill 0\n');
  expect([layout.cpuMs('box'), layout.breach('box')]).toEqual([2.5, undefined]);
  write('box/memory.events', 'max 9\noom 1\noom_kill 1\n');
  expect(layout.breach('box')).toBe('out_of_memory');
});

it('refuses a cgroup that lacks a controller or holds a process that is not ours', () => {
  write('cgroup.procs', `${process.ppid}\n`);
  expect(() => cgroupV2(parent)).toThrow('holds other processes');
  write('cgroup.controllers', 'cpu pids\n');
  expect(() => cgroupV2(parent)).toThrow('lacks the controllers memory');
});
