import { once } from 'node:events';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT, readEnvironment } from '@bx/config';
import { startDemoErp } from '../../../demo-erp/src/index.js';
import { signInLink } from '../client/keys.js';
import { DataDir } from '../local/data-dir.js';
import { ConfigFile } from '../operator/config-file.js';
import { Lifetime } from '../operator/lifetime.js';
import { startLocalModel } from '../operator/local-model.js';
import { startAllRoles } from '../operator/up.js';
import { heading, indented, print, table } from '../terminal.js';
import { EXAMPLE_DIR, showExample } from './worked-example.js';

export interface DemoOptions {
  exit?: boolean;
  port?: number;
  dataDir: string;
  model?: 'local';
}

export async function demo(options: DemoOptions): Promise<void> {
  const env = readEnvironment(process.env);
  await Lifetime.run(async (lifetime) => {
    print('Starting the demo ERP, Postgres, Redis, the proxy, a worker and the orchestrator…');
    const dataDir = await lifetime.add(DataDir.open(options.dataDir));
    const secrets = {
      ERP_JWT_SECRET: dataDir.secret('erp'),
      ANA_KEY: dataDir.secret('ana'),
      BO_KEY: dataDir.secret('bo'),
      GUS_KEY: dataDir.secret('gus'),
    };
    const erp = await lifetime.add(startDemoErp({ jwtSecret: secrets.ERP_JWT_SECRET }));
    const config = new ConfigFile(join(EXAMPLE_DIR, 'bx.yaml'), {
      ...process.env,
      ...secrets,
      ERP_URL: erp.url,
    });
    if (options.model) config.useDefaultModel(await startLocalModel(lifetime, dataDir, env));
    const port = options.port ?? ((await isFree(env.BX_PORT)) ? env.BX_PORT : 0);
    const url = await startAllRoles(lifetime, config, dataDir, { ...env, BX_PORT: port });

    const model = config.initial.models.get('default');
    const [analyst, admin] = [
      new BxClient(url, secrets.ANA_KEY),
      new BxClient(url, secrets.BO_KEY),
    ];
    const succeeded = await Promise.race([
      showExample(analyst, admin, model),
      lifetime.interrupted,
    ]);
    if (!model) explainModels();
    if (options.exit) {
      if (!succeeded) process.exitCode = 1;
      return;
    }
    if (succeeded !== undefined) await offerConsole(analyst, admin);
    suggestNextSteps(url, secrets, !!model);
    await lifetime.interrupted;
  });
}

async function offerConsole(analyst: BxClient, admin: BxClient): Promise<void> {
  const links = [
    ['As bo, the admin:', await signInLink(admin)],
    ['As ana, an analyst:', await signInLink(analyst)],
  ];
  heading('Open the console');
  print(indented(`${table(links)}\nEach link works once. \`bx keys link\` makes another.`));
}

function explainModels(): void {
  heading('To let a model write the code');
  print(
    indented(`# Any OpenAI-compatible server, such as Ollama, vLLM or llama.cpp:
BX_MODEL_URL=http://localhost:11434/v1 BX_MODEL=qwen3-coder npm start
# A provider: openai, azure, anthropic, google, bedrock or deepseek:
BX_MODEL_PROVIDER=anthropic BX_MODEL=claude-sonnet-4-5 BX_MODEL_KEY=… npm start
# Add BX_MODEL_KEY if the server needs a key, and BX_MODEL_ACTIONS=fence if it has no tool calls.
# Or a small open model on this machine, with no key:
npm start -- --model local`),
  );
}

function suggestNextSteps(
  url: string,
  keys: { ANA_KEY: string; BO_KEY: string },
  hasModel: boolean,
): void {
  const bx = process.cwd() === PACKAGE_ROOT ? relative('.', 'bin/bx') : 'bx';
  const lines = [
    `export BX_URL=${url} BX_API_KEY=${keys.ANA_KEY}`,
    `${bx} catalog`,
    `echo 'bx.erp.get_suppliers.frame().head()' | ${bx} exec -`,
    ...(hasModel ? [`${bx} run "Which warehouse holds the most stock?"`] : []),
    `BX_API_KEY=${keys.BO_KEY} ${bx} audit verify`,
    'curl $BX_URL/openapi.json',
  ];
  heading('Try next, in another terminal');
  print(indented(lines.join('\n')));
  print(`\nbx is ready at ${url}. Press Ctrl-C to stop.`);
}

async function isFree(port: number): Promise<boolean> {
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
    return true;
  } catch {
    return false;
  }
}
