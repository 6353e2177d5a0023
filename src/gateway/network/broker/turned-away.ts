// Tells an operator whom the embedded broker turned away, why, and what to do. It repeats nothing that may be a secret.
import { quote } from '../../../protocol/refusal.ts';
import { isName } from '../../../protocol/topics.ts';
import type { Denial } from '../../access/credentials.ts';
import type { Identity } from '../../access/roles.ts';

export interface TurnedAway {
  device: string;
  /** A credential has that name. */
  isKnown: boolean;
  address?: string;
  /** The task that it meant, where its topic or its will tells. */
  task?: string;
  reason: Denial | 'will' | 'limit' | 'forbidden';
  error: string;
}

export const UNNAMED = '(unnamed)';
const TOPIC_SHOWN_MAX = 160;
/** A secret is 48 hexadecimal digits, and one that was put in the wrong field may be cut short or mistyped. */
const LIKE_A_SECRET = /[\da-f]{20,}/i;

/** What a client called itself, if that can be shown. */
export function shownName(claimed: string | undefined): string {
  return claimed !== undefined && isName(claimed) && !LIKE_A_SECRET.test(claimed) ? claimed : UNNAMED;
}

export function shownTopic(topic: string): string {
  const levels = topic.slice(0, TOPIC_SHOWN_MAX).split('/');
  const whole = topic.length > TOPIC_SHOWN_MAX ? [...levels.slice(0, -1), '…'] : levels;
  return whole.map((level) => (LIKE_A_SECRET.test(level) ? '…' : level)).join('/');
}

export function whyNotConnected(
  reason: Exclude<TurnedAway['reason'], 'forbidden'>,
  { isKnown, willTopic = '' }: { isKnown: boolean; willTopic?: string },
): string {
  const add = '"whittle device add NAME"';
  const replace = '"whittle device add NAME --replace"';
  return {
    anonymous: `it connected without a credential. Give it its name as the user name and its secret as the password, from ${add}`,
    password: isKnown
      ? `its secret is wrong. Copy it again, or make a new one with ${replace}`
      : `no credential has its user name. Correct the name, or make one with ${add}`,
    certificate:
      'it showed no certificate that the gateway trusts. Give it one from the authority in "mqtt.tls.clientCa"',
    revoked: `its credential was revoked. Switch it off, or give it a new secret with ${replace}`,
    will: `its will is on "${shownTopic(willTopic)}", where it may not publish. Use the credential's name as the device's name`,
    limit: 'too many connections use its credential. Give each device its own',
  }[reason];
}

export function whyNotPublished({ name, role }: Identity, topic: string): string {
  const cure =
    role === 'device' && name
      ? `Check the prefix and the task, and that the device's name in the topic is ${quote(name)}`
      : 'Check the topic, or give it a credential of another role';
  return `it published on "${shownTopic(topic)}", which its credential does not allow. ${cure}`;
}
