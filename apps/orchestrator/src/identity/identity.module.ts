import { AuditLog } from '@bx/audit';
import {
  AttemptLimit,
  Authenticator,
  KeyService,
  OidcService,
  People,
  RefusedUses,
  SignInService,
} from '@bx/governance';
import { Database, Jobs, Keyring, LiveConfig, Logger, provide } from '@bx/runtime';
import { Module, type OnModuleInit } from '@nestjs/common';
import { KeysController } from './keys.controller.js';
import { SignInController } from './sign-in.controller.js';

/** Who is calling: keys, people and signed-in browsers. */
@Module({
  controllers: [KeysController, SignInController],
  providers: [
    provide(KeyService, LiveConfig, Database, AuditLog, Logger),
    provide(People, LiveConfig, Database, AuditLog),
    provide(OidcService, LiveConfig, Keyring, AuditLog, People),
    provide(SignInService, LiveConfig, Database, AuditLog),
    provide(AttemptLimit, Database, Keyring, Logger),
    provide(Authenticator, AttemptLimit, KeyService, OidcService),
    provide(RefusedUses, Database, AuditLog, Logger),
  ],
  exports: [Authenticator, SignInService, RefusedUses],
})
export class IdentityModule implements OnModuleInit {
  constructor(
    private readonly keys: KeyService,
    private readonly oidc: OidcService,
    refusedUses: RefusedUses,
    jobs: Jobs,
  ) {
    jobs.handle('record-refused-keys', (tenant) => refusedUses.recordDue(tenant));
  }

  async onModuleInit(): Promise<void> {
    await this.keys.followConfig();
    await this.oidc.followConfig();
  }
}
