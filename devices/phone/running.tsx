import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { colourOf as paletteColour } from '../../src/charts/palette.ts';
import type { Membership } from '../../src/protocol/pairing.ts';
import type { Phone } from './phone.ts';

const REDRAW_MS = 66;
/** How much of a class makes a first release. */
const ENOUGH_SECONDS = 10;
const SILENCE_MS = 2000;
const IDEAS = ['still', 'shake', 'circle'];
const LINKS = { connecting: 'Connecting', online: 'Streaming', offline: 'Offline', refused: 'Unpaired' };

export function Running({ phone, membership }: { phone: Phone; membership: Membership }): JSX.Element {
  const [redraws, setRedraws] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setRedraws((count) => count + 1), REDRAW_MS);
    return () => clearInterval(timer);
  }, []);
  const { link, trace, prediction, problem } = phone.state;
  const { classes } = phone;
  const colourOf = (label = ''): string =>
    classes.includes(label) ? paletteColour(classes.indexOf(label)) : 'var(--muted)';
  const warning =
    (link === 'refused' && 'The gateway no longer knows this phone. Scan a new code to stream again.') ||
    (trace.length === 0 &&
      redraws * REDRAW_MS > SILENCE_MS &&
      'No motion arrives. This device may have no sensors, or its browser blocks them.') ||
    problem;

  function addClass(event: SubmitEvent): void {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    phone.addClass(`${new FormData(form).get('label')}`.trim());
    form.reset();
    // Shaking an iPhone offers to undo typing for as long as a field has the focus.
    form.querySelector('input')?.blur();
  }

  return (
    <main>
      <header>
        <span class="note">
          <b>{membership.device}</b> · {membership.task}
        </span>
        <span class={`link ${link}`} role="status">
          {LINKS[link]}
        </span>
      </header>
      <section class="verdict" style={{ '--colour': colourOf(prediction?.label) }} aria-label="Prediction">
        <h1>
          <bdi>{prediction?.label ?? (phone.device.model ? '…' : 'No model yet')}</bdi>
        </h1>
        <p class="note">
          {prediction
            ? `${Math.round(100 * prediction.confidence)}% sure · release ${prediction.release}, running on this phone`
            : adviceFor(phone)}
        </p>
        <Trace samples={trace} />
      </section>
      {warning && (
        <p class="warning" role="alert">
          {warning}
        </p>
      )}
      <form onSubmit={addClass}>
        <input
          name="label"
          aria-label="A new class"
          placeholder="Name a gesture"
          maxLength={25}
          pattern=".*\S.*"
          autocapitalize="off"
          autocomplete="off"
          required
        />
        <button type="submit">Add</button>
      </form>
      {!phone.device.model && (
        <div class="ideas">
          {IDEAS.filter((label) => !classes.includes(label)).map((label) => (
            <button key={label} type="button" onClick={() => phone.addClass(label)}>
              + {label}
            </button>
          ))}
        </div>
      )}
      <div class="pads">
        {classes.map((label) => (
          <Pad key={label} phone={phone} label={label} colour={colourOf(label)} />
        ))}
      </div>
    </main>
  );
}

function adviceFor(phone: Phone): string {
  const ready = phone.classes.filter((label) => phone.secondsOf(label) >= ENOUGH_SECONDS);
  if (phone.device.model) return 'Listening.';
  if (ready.length >= 2) return 'The gateway is making a model.';
  return phone.classes.length < 2
    ? 'Add two gestures below.'
    : `Hold each button for ${ENOUGH_SECONDS} seconds while you do its gesture.`;
}

/** Labels for as long as it is held, by finger or by key. */
function Pad({ phone, label, colour }: { phone: Phone; label: string; colour: string }): JSX.Element {
  const seconds = phone.secondsOf(label);
  const isHeld = phone.state.holding === label;
  const release = (): void => {
    if (phone.state.holding === label) phone.hold(null);
  };
  function press({ currentTarget, pointerId }: PointerEvent): void {
    // A finger slides about while the phone is shaken.
    (currentTarget as Element).setPointerCapture(pointerId);
    phone.hold(label);
  }
  return (
    <button
      type="button"
      aria-label={`Hold for ${label}`}
      aria-pressed={isHeld}
      style={{ '--colour': colour, '--share': Math.min(1, seconds / ENOUGH_SECONDS) }}
      onPointerDown={press}
      onLostPointerCapture={release}
      onKeyDown={({ key }) => (key === ' ' || key === 'Enter') && phone.hold(label)}
      onKeyUp={release}
      onBlur={release}
      onContextMenu={(event) => event.preventDefault()}
    >
      <bdi>{label}</bdi>
      <small>{seconds > 0 ? `${Math.floor(seconds)} s taught` : 'Hold to teach'}</small>
    </button>
  );
}

function Trace({ samples }: { samples: number[][] }): JSX.Element {
  const reach = samples.flat().reduce((most, value) => Math.max(most, Math.abs(value) || 0), 1e-9);
  const lines = (samples[0] ?? []).map((_, axis) =>
    samples.map((sample, at) => `${at},${((-sample[axis] || 0) / reach).toFixed(3)}`).join(' '),
  );
  return (
    <svg viewBox={`0 -1.1 ${Math.max(1, samples.length - 1)} 2.2`} preserveAspectRatio="none" aria-hidden="true">
      {lines.map((points, axis) => (
        <polyline key={axis} points={points} opacity={1 - 0.3 * axis} />
      ))}
    </svg>
  );
}
