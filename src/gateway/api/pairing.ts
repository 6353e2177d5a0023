// Invitations for phones: short-lived secrets, each of which buys one device credential.
import { randomBytes } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { type Invitation, type InvitationState, type Membership, phoneChannelsOf } from '../../protocol/pairing.ts';
import { validate } from '../../protocol/parse.ts';
import { MessageError, quote } from '../../protocol/refusal.ts';
import { hashOf } from '../access/credentials-file.ts';
import type { Logger } from '../link.ts';
import type { Ports } from '../network/network.ts';
import { bodyOf, notFound } from './requests.ts';

interface PairingOptions {
  ports(): Ports;
  /** Of the task that a request names. */
  planOf(context: Context): TaskPlan;
  prefix: string;
  publicKey: string;
  logger: Logger;
}

interface Pending {
  offer: Omit<Membership, 'device' | 'secret'>;
  /** On the monotonic clock, so that setting the wall clock back revives nothing. */
  expiresAtMs: number;
  device: string | null;
}

const LIFE_SECONDS = 300;
/** One more ends the oldest. */
const INVITATIONS_MAX = 32;

/** A phone that is in the task already keeps its name, and with it the teaching that it has yet to send. */
const memberSchema = z.object({ task: z.string(), device: z.string(), secret: z.string() });
const joinSchema = z.object({ secret: z.string(), member: memberSchema.optional() });

/** `inviting` goes under a task and needs the operator's token. `joining` needs only an invitation's secret. */
export function pairingRoutes({ ports, planOf, prefix, publicKey, logger }: PairingOptions): {
  inviting: Hono;
  joining: Hono;
} {
  /** By the hash of its secret, which is also its id. */
  const invitations = new Map<string, Pending>();
  const idOf = (secret: string): string => hashOf(secret).toString('hex');
  const secondsLeft = ({ expiresAtMs, device }: Pending): number =>
    device === null ? Math.max(0, Math.ceil((expiresAtMs - performance.now()) / 1000)) : 0;

  const inviting = new Hono()
    .post('/', async (context) => {
      const plan = planOf(context);
      const { name, profiles } = plan;
      const { profile = profiles[0].name } = validate(
        z.object({ profile: z.string().optional() }),
        await bodyOf(context),
      );
      const [signal, { phones }] = [phoneSignalOf(plan), ports()];
      if (!profiles.some((each) => each.name === profile)) throw notFound(`the task has no profile ${quote(profile)}`);
      if (!phones) throw refusal("phones connect to the gateway's own broker, and this gateway uses an outside one");
      if (!signal) {
        throw refusal(
          `a phone has nothing for the task "${name}": it fills channels such as ax, ay, az, gx, gy and gz`,
        );
      }
      const secret = randomBytes(16).toString('base64url');
      const offer = { prefix, task: name, profile, publicKey, signal, ...(plan.events && { events: true as const }) };
      invitations.set(idOf(secret), { offer, expiresAtMs: performance.now() + 1000 * LIFE_SECONDS, device: null });
      if (invitations.size > INVITATIONS_MAX) invitations.delete([...invitations.keys()][0]);
      return context.json<Invitation>({ ...phones, id: idOf(secret), url: `${phones.url}/phone#${secret}` }, 201);
    })
    .get('/:id', (context) => {
      const pending = invitations.get(context.req.param('id'));
      return context.json<InvitationState>({
        secondsLeft: pending ? secondsLeft(pending) : 0,
        device: pending?.device ?? null,
      });
    });

  const joining = new Hono().post('/', async (context) => {
    const { secret: code, member } = validate(joinSchema, await bodyOf(context));
    const pending = invitations.get(idOf(code));
    if (!pending || secondsLeft(pending) === 0) {
      throw new HTTPException(403, {
        message: 'this code was used or has expired, so have the dashboard show a new one',
      });
    }
    const { credentials } = ports();
    if (member?.task === pending.offer.task && isValid(member, credentials)) {
      pending.device = member.device;
      return context.json<Membership>({ ...pending.offer, device: member.device, secret: member.secret });
    }
    do pending.device = `phone-${randomBytes(3).toString('hex').slice(1)}`;
    while (credentials.knows(pending.device));
    const { name: device, secret } = await credentials.issue(pending.device, { paired: true }).catch((error) => {
      // Or the dashboard would tell of a phone that was never paired.
      pending.device = null;
      throw error;
    });
    logger.info({ task: pending.offer.task, device }, 'paired a phone');
    return context.json<Membership>({ ...pending.offer, device, secret });
  });

  return { inviting, joining };
}

/** Undefined for a task in which a phone can fill no channel. */
export function phoneSignalOf(plan: TaskPlan): Membership['signal'] | undefined {
  const signal = plan.space.bank?.spec;
  return signal && phoneChannelsOf(signal).length > 0 ? signal : undefined;
}

function isValid({ device, secret }: z.infer<typeof memberSchema>, credentials: Ports['credentials']): boolean {
  const identity = credentials.identify({ username: device, passwordHash: hashOf(secret), isRemote: true });
  return credentials.knows(device) && typeof identity === 'object';
}

function refusal(message: string): MessageError {
  return new MessageError('value', message);
}
