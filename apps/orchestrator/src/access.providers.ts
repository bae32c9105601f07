import type { Provider } from '@nestjs/common';

export const ACCESS_PROVIDERS: Provider[] = [];
