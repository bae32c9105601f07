import { didYouMean } from '@bx/contract';
import { BUILT_IN_ROLES, type Config } from './config.schema.js';
import { withFallbacks } from './model.schema.js';
import type { Issue } from './schema-issues.js';

/** Finds names that point at nothing, and secrets that would not identify one key. */
export function checkReferences(config: Config, modelNames: string[]): Issue[] {
  const issues = checkFallbacks(config);
  const secrets = new Set<string>();
  const expect = (path: PropertyKey[], kind: string, name: string, known: string[]): void => {
    if (known.includes(name)) return;
    const message = `names the ${kind} "${name}", which is not defined.${didYouMean(name, known)}`;
    issues.push({ path: ['tenants', ...path], message });
  };

  for (const [tenant, { keys, roles, agents, approvals, signIn }] of config.tenants) {
    const known = [...roles.keys(), ...BUILT_IN_ROLES];
    for (const [index, { role }] of approvals.rules.entries()) {
      expect([tenant, 'approvals', 'rules', index, 'role'], 'role', role, known);
    }
    for (const [index, key] of keys.entries()) {
      for (const role of key.roles) expect([tenant, 'keys', index, 'roles'], 'role', role, known);
      if (secrets.has(key.secret)) {
        const path = ['tenants', tenant, 'keys', index, 'secret'];
        issues.push({ path, message: "is the same as another key's" });
      }
      secrets.add(key.secret);
    }
    for (const [group, granted] of signIn?.oidc?.groups ?? []) {
      const path = [tenant, 'signIn', 'oidc', 'groups', group, 'roles'];
      for (const role of granted.roles) expect(path, 'role', role, known);
    }
    for (const [agent, { model, subagents }] of agents) {
      for (const name of subagents.agents ?? []) {
        expect([tenant, 'agents', agent, 'subagents'], 'agent', name, [...agents.keys()]);
      }
      // The default model may come from the environment, or be absent where only cells are run.
      if (model && model !== 'default') {
        expect([tenant, 'agents', agent, 'model'], 'model', model, modelNames);
      }
    }
  }
  return issues;
}

function checkFallbacks({ models }: Config): Issue[] {
  return [...models].flatMap(([name, model]): Issue[] => {
    if (model.fallback === undefined) return [];
    const issue = (message: string): Issue[] => [{ path: ['models', name, 'fallback'], message }];
    const next = models.get(model.fallback);
    if (!next) {
      const advice = didYouMean(model.fallback, [...models.keys()]);
      return issue(`names the model "${model.fallback}", which is not defined.${advice}`);
    }
    if (withFallbacks(models, model.fallback).includes(model)) return issue('leads back to itself');
    // It takes over in the middle of a conversation, whose prompt says how to act.
    return next.actions === model.actions ? [] : issue('must name a model with the same `actions`');
  });
}
