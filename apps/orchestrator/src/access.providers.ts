import { Platform } from '@bx/audit';
import {
  AuditTrail,
  Authenticator,
  KeyService,
  OidcService,
  RefusedUses,
  SignInService,
} from '@bx/governance';
import type { InjectionToken, Provider, Type } from '@nestjs/common';
import { AuditIndexWork } from './audit-index-work.js';

/** Libs know nothing of Nest, so what their constructors take is named here. */
function provide(service: Type, ...inject: InjectionToken[]): Provider {
  return {
    provide: service,
    useFactory: (...args: unknown[]) => new service(...args) as unknown,
    inject,
  };
}

export const ACCESS_PROVIDERS: Provider[] = [
  provide(OidcService, Platform),
  provide(SignInService, Platform),
  {
    provide: RefusedUses,
    useFactory: ({ db, audit, log }: Platform) => new RefusedUses(db, audit, log),
    inject: [Platform],
  },
  provide(Authenticator, Platform, KeyService, OidcService),
  provide(AuditTrail, Platform),
  AuditIndexWork,
];
