// What the running page says. It tells only of what the gateway has confirmed, or of what still waits.
import type { Phone } from './phone.ts';

export interface Verdict {
  heading: string;
  note: string;
  /** The class, if it names one. */
  label?: string;
}

/** How much of a class makes a first release. */
export const ENOUGH_SECONDS = 10;
export const ENOUGH_EVENTS = 3;
const FLASH_MS = 600;

/** A device keeps its last model until there is a better one, so the model may know classes that the gateway has lost. */
export function verdictOf(phone: Phone): Verdict {
  const { model } = phone.device;
  const { prediction, knowsClasses } = phone.state;
  const { classes } = phone.buttons;
  if (!model) return { heading: 'No model yet', note: adviceFor(phone) };
  if (model.detector) return latestEvent(phone);
  const lost = knowsClasses ? model.classes.filter((label) => !classes.includes(label)) : [];
  if (lost.length > 0 && classes.length < 2) {
    const need = classes.length === 0 ? 'two classes, and the gateway has none' : 'a second class';
    return { heading: 'No prediction', note: `A model needs ${need}. Teach a gesture below.` };
  }
  if (!prediction) return { heading: '…', note: 'Listening.' };
  const { label, confidence, release } = prediction;
  if (lost.includes(label)) return { heading: '…', note: 'The classes have changed. Waiting for a new release.' };
  return {
    heading: label,
    label,
    note: `${Math.round(100 * confidence)}% sure · release ${release}, running on this phone`,
  };
}

/** An event has its colour for a moment, so that two of a kind are seen as two. */
function latestEvent({ state: { event } }: Phone): Verdict {
  if (!event) return { heading: '…', note: 'Listening for gestures.' };
  if (event.isDismissed) return { heading: '…', note: 'That is taught as nothing.' };
  const { label, count, confidence, atMs } = event;
  const note = `${Math.round(100 * confidence)}% sure · running on this phone`;
  return { heading: `${label} × ${count}`, note, ...(Date.now() - atMs < FLASH_MS && { label }) };
}

function adviceFor({ buttons, unsent, state, detectsEvents }: Phone): string {
  if (state.link === 'refused') return 'Pair this phone again to teach it.';
  if (state.link !== 'online' && unsent.secondsOf() > 0) return 'Your teaching is sent when the gateway is back.';
  if (detectsEvents) {
    return buttons.all.length === 0
      ? 'Add a gesture below.'
      : `Hold its button and do the gesture once, ${ENOUGH_EVENTS} times over.`;
  }
  if (buttons.all.length < 2)
    return buttons.all.length === 0 ? 'Add two gestures below.' : 'Add a second gesture below.';
  return `Hold each button for ${ENOUGH_SECONDS} seconds while you do its gesture.`;
}

/** The gravest, if there is any. */
export function warningOf({ state: { link, problem }, unsent }: Phone, isSilent: boolean): string | undefined {
  const waiting = unsent.secondsOf();
  if (link === 'refused') {
    const loss = waiting > 0 ? ` ${formatSeconds(waiting)} of teaching cannot be sent.` : '';
    return `The gateway no longer knows this phone.${loss} Scan a new code to stream again.`;
  }
  if (unsent.isFull) return 'This phone has no room for more teaching until what waits has been sent.';
  if (!unsent.isDurable && waiting > 0 && link !== 'online') {
    return 'This browser does not store what waits to be sent. Keep the page open until the gateway is back.';
  }
  if (problem || !isSilent) return problem;
  return 'No motion arrives. This device may have no sensors, or its browser blocks them.';
}

export function formatSeconds(seconds: number): string {
  return `${Math.max(1, Math.round(seconds))} s`;
}
