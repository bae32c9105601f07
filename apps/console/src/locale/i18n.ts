import i18next from 'i18next';
import { initReactI18next } from 'react-i18next';
import { en, zh } from './texts.js';

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

const STORED_AS = 'bx-language';

export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' };

export function chooseLanguage(language: string): void {
  localStorage.setItem(STORED_AS, language);
  void i18next.changeLanguage(language);
}

function preferredLanguage(): keyof typeof LANGUAGES {
  const wishes = [localStorage.getItem(STORED_AS) ?? '', ...navigator.languages];
  return wishes.find((wish) => /^(en|zh)\b/.test(wish))?.startsWith('zh') ? 'zh-CN' : 'en';
}

i18next.on('languageChanged', (language) => (document.documentElement.lang = language));

void i18next.use(initReactI18next).init({
  lng: preferredLanguage(),
  fallbackLng: 'en',
  resources: { en: { translation: en }, 'zh-CN': { translation: zh } },
  // React escapes what it shows.
  interpolation: { escapeValue: false },
});
