import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { colourOf as paletteColour } from '../../src/charts/palette.ts';
import type { Membership } from '../../src/protocol/pairing.ts';
import { Pad } from './pad.tsx';
import type { Phone } from './phone.ts';
import { formatSeconds, verdictOf, warningOf } from './wording.ts';

const REDRAW_MS = 66;
const SILENCE_MS = 2000;
const IDEAS = ['still', 'shake', 'circle'];
const EVENT_IDEAS = ['flick', 'tap', 'circle'];
const LINKS = { connecting: 'Connecting', online: 'Streaming', offline: 'Offline', refused: 'Unpaired' };

export function Running({ phone, membership }: { phone: Phone; membership: Membership }): JSX.Element {
  const [redraws, setRedraws] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setRedraws((count) => count + 1), REDRAW_MS);
    return () => clearInterval(timer);
  }, []);
  const { link, trace, event } = phone.state;
  const classes = phone.buttons.all.map(({ label }) => label);
  const colourOf = (label = ''): string =>
    classes.includes(label) ? paletteColour(classes.indexOf(label)) : 'var(--muted)';
  const verdict = verdictOf(phone);
  const warning = warningOf(phone, trace.length === 0 && redraws * REDRAW_MS > SILENCE_MS);

  function addClass(submission: SubmitEvent): void {
    submission.preventDefault();
    const form = submission.currentTarget as HTMLFormElement;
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
      <section class="verdict" style={{ '--colour': colourOf(verdict.label) }} aria-label="Prediction">
        <h1>
          <bdi>{verdict.heading}</bdi>
        </h1>
        <p class="note">{verdict.note}</p>
        <Trace samples={trace} />
        {event && !event.isDismissed && (
          <button type="button" disabled={!phone.canTeach} onClick={() => phone.dismissEvent()}>
            That was nothing
          </button>
        )}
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
          {(phone.detectsEvents ? EVENT_IDEAS : IDEAS)
            .filter((label) => !classes.includes(label))
            .map((label) => (
              <button key={label} type="button" onClick={() => phone.addClass(label)}>
                + {label}
              </button>
            ))}
        </div>
      )}
      <div class="pads">
        {phone.buttons.all.map((button) => (
          <Pad
            key={button.label}
            phone={phone}
            button={button}
            colour={colourOf(button.label)}
            signal={membership.signal}
          />
        ))}
      </div>
      <Undo phone={phone} />
    </main>
  );
}

function Undo({ phone }: { phone: Phone }): JSX.Element {
  const { recording, state } = phone;
  const isPossible = recording && state.holding === null && state.link !== 'refused';
  // The class may have been renamed since.
  const name = recording && phone.buttons.find(recording.label)?.label;
  return (
    <button type="button" class="undo" disabled={!isPossible} onClick={() => phone.undo()}>
      {recording ? (
        <>
          Undo {formatSeconds((recording.to - recording.from) / 1000)} of <bdi>{name ?? 'teaching'}</bdi>
        </>
      ) : phone.unsent.hasUndo ? (
        'The undo waits to be sent'
      ) : (
        'Nothing to undo'
      )}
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
