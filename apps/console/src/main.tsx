import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import '@mantine/core/styles.layer.css';
import './theme/theme.css';
import './locale/i18n.js';
import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { t } from 'i18next';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { RouterProvider } from 'react-router/dom';
import { queries } from './api/queries.js';
import { router } from './routes.js';
import { colorVariables, theme } from './theme/theme.js';

const nonce = document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? '';

// Mantine's scroll lock adds a style element of its own, and looks for the nonce under this name.
Object.assign(globalThis, { __webpack_nonce__: nonce });

// Without raw JSON a long id or an amount would be shown rounded, to someone about to approve it.
const keepsDigits = 'rawJSON' in JSON;

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={colorVariables}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <QueryClientProvider client={queries}>
        {keepsDigits ? <RouterProvider router={router} /> : <p>{t('shell.oldBrowser')}</p>}
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
