import { createTheme, type CSSVariablesResolver, type MantineColorsTuple } from '@mantine/core';

const CHINESE = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"';
const SANS = `"Inter Variable", ${CHINESE}, system-ui, sans-serif`;

const shades = (text: string): MantineColorsTuple =>
  text.split(' ').map((hex) => `#${hex}`) as unknown as MantineColorsTuple;

/** Filled buttons and text use shade 7, which has enough contrast on white in every palette. */
export const theme = createTheme({
  colors: {
    blue: shades('eef3fe dfe8fd bfd1fb 9db8f8 86a8f7 5583ee 2f5fe0 2450c8 1f43a5 1b3781'),
    green: shades('edfaf3 d5f3e3 abe6c8 78d4a8 4cc38e 25a56f 178757 117048 0f5c3d 0c4a32'),
    red: shades('fef2f2 fde1e1 fbc4c4 f9a3a3 f78b8b e95555 d43434 ba2525 9c2020 7f1d1d'),
    yellow: shades('fff8eb fdecc8 fad88f f6c45c f0b13a d99114 b06f09 8f5708 764709 5f3a0b'),
    gray: shades('f7f8fa f0f2f6 e4e8ee d8dde6 c3cad6 9aa4b5 667085 505a6d 353e4f 1a2232'),
    dark: shades('e2e7f0 c0c8d7 9aa6bb 76839b 2f3a4e 263044 1b2435 141c2b 0e1522 0a101b'),
  },
  primaryShade: 7,
  black: '#111927',
  fontFamily: SANS,
  fontFamilyMonospace: `"JetBrains Mono Variable", ui-monospace, ${CHINESE}, monospace`,
  headings: {
    fontFamily: SANS,
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '1.375rem', lineHeight: '1.35' },
      h2: { fontSize: '0.9375rem', lineHeight: '1.4' },
      h3: { fontSize: '0.875rem', lineHeight: '1.4' },
    },
  },
  defaultRadius: 6,
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    Anchor: { defaultProps: { inherit: true } },
    Button: { defaultProps: { fw: 500 } },
    Table: { defaultProps: { verticalSpacing: 10, horizontalSpacing: 'md' } },
    Text: { defaultProps: { size: 'sm' } },
    Tooltip: { defaultProps: { events: { hover: true, focus: true, touch: true }, fz: 'xs' } },
  },
});

export const colorVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': 'var(--mantine-color-gray-7)',
    '--mantine-color-placeholder': 'var(--mantine-color-gray-6)',
    '--mantine-color-anchor': 'var(--mantine-color-blue-7)',
    '--mantine-color-error': 'var(--mantine-color-red-7)',
  },
  dark: {
    '--mantine-color-placeholder': 'var(--mantine-color-dark-2)',
    '--mantine-color-error': 'var(--mantine-color-red-4)',
    '--mantine-color-gray-light': '#263044',
    '--mantine-color-blue-light': '#1b2f5c',
    '--mantine-color-green-light': '#143f30',
    '--mantine-color-red-light': '#4a2027',
    '--mantine-color-yellow-light': '#463514',
  },
});
