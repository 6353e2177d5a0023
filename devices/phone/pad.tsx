import type { JSX } from 'preact';
import type { SignalInputs } from '../../src/protocol/messages.ts';
import type { ClassButton } from './buttons.ts';
import type { Phone } from './phone.ts';
import { ENOUGH_EVENTS, ENOUGH_SECONDS, formatSeconds } from './wording.ts';

interface PadProps {
  phone: Phone;
  button: ClassButton;
  colour: string;
  signal: SignalInputs;
}

/** Labels for as long as it is held, by finger or by key. It fills with what the gateway has learned. */
export function Pad({ phone, button: { label, examples }, colour, signal }: PadProps): JSX.Element {
  // The longest single hold that makes so many.
  const seconds = examples > 0 ? (signal.window + examples * signal.hop) / signal.rate : 0;
  const release = (): void => {
    if (phone.state.holding === label) phone.hold(null);
  };
  function press({ currentTarget, pointerId }: PointerEvent): void {
    // A finger slides about while the phone is shaken.
    (currentTarget as Element).setPointerCapture(pointerId);
    phone.hold(label);
  }
  return (
    <div>
      <button
        type="button"
        class="pad"
        aria-label={`Hold for ${label}`}
        aria-pressed={phone.state.holding === label}
        disabled={!phone.canTeach}
        style={{
          '--colour': colour,
          '--share': Math.min(1, phone.detectsEvents ? examples / ENOUGH_EVENTS : seconds / ENOUGH_SECONDS),
        }}
        onPointerDown={press}
        onLostPointerCapture={release}
        onKeyDown={({ key }) => (key === ' ' || key === 'Enter') && phone.hold(label)}
        onKeyUp={release}
        onBlur={release}
        onContextMenu={(event) => event.preventDefault()}
      >
        <bdi>{label}</bdi>
        <small>
          {examples > 0 ? `${examples} ${examples === 1 ? 'example' : 'examples'} learned` : 'No examples yet'}
        </small>
        <Progress phone={phone} label={label} />
      </button>
      {phone.buttons.isRemovable(label) && (
        <button type="button" class="remove" aria-label={`Remove ${label}`} onClick={() => phone.removeClass(label)}>
          ×
        </button>
      )}
    </div>
  );
}

function Progress({ phone, label }: { phone: Phone; label: string }): JSX.Element {
  const { holding, held, link } = phone.state;
  if (holding === label) return <small>Recording{held && `, ${formatSeconds((held.to - held.from) / 1000)}`}</small>;
  const waiting = phone.unsent.secondsOf(label);
  if (waiting === 0) return <small>{phone.canTeach && 'Hold to teach'}</small>;
  return (
    <small class="waiting">
      {formatSeconds(waiting)} {link === 'refused' ? 'not sent' : 'waiting to be sent'}
    </small>
  );
}
