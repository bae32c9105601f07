import type { AgentConfig, Language, ModelConfig } from '@bx/config';
import type { ModelTool } from './model/model-exchange.js';

/** How one agent's model asks for code to be run. */
export interface Acting extends Pick<AgentConfig, 'toolName' | 'languages'> {
  mode: ModelConfig['actions'];
  /** It is also given a tool that asks the person. */
  mayAsk?: boolean;
}

const LANGUAGE_TAGS: Record<Language, RegExp> = {
  python: /^(python|python3|py|ipython)$/i,
  javascript: /^(javascript|js|mjs|node)$/i,
  typescript: /^(typescript|ts)$/i,
};

export function languageTagged(tag: string): Language | undefined {
  return (Object.keys(LANGUAGE_TAGS) as Language[]).find((one) => LANGUAGE_TAGS[one].test(tag));
}

export function defaultLanguage({ languages }: Pick<Acting, 'languages'>): Language {
  return languages[0] ?? 'python';
}

export function kernelOf(language: Language): 'python' | 'javascript' {
  return language === 'python' ? language : 'javascript';
}

/** The kernels behind an agent's languages, its default first. */
export function kernelsOf(languages: Language[]): ('python' | 'javascript')[] {
  return [...new Set(languages.map(kernelOf))];
}

export function codeTool(acting: Acting): ModelTool {
  const { toolName, languages } = acting;
  const language = {
    type: 'string',
    enum: languages,
    description: `By default, ${defaultLanguage(acting)}`,
  };
  return {
    name: toolName,
    description: 'Runs code in your session, and returns what it printed and its last expression.',
    inputSchema: {
      type: 'object',
      properties: {
        code: { type: 'string', description: 'The code to run' },
        ...(languages.length > 1 ? { language } : {}),
      },
      required: ['code'],
    },
  };
}

export function howToAct({ mode, toolName, languages }: Acting): string {
  if (mode === 'tool') {
    return `To run code, call ${toolName}. When you have the result, reply with the answer and no tool call.`;
  }
  const tags = languages.filter((one) => one !== 'typescript' || !languages.includes('javascript'));
  const fences = tags.map((tag) => `\`\`\`${tag}`).join(' or ');
  return `To run code, write one ${fences} block and stop; its output comes in the next message. When you have the result, reply with the answer and no code.`;
}
