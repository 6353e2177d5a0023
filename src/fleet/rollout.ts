// How a profile's releases move: from the gate to the canaries, on to everyone, and back.
import type { ApprovalStage, Move } from '../protocol/commands.ts';
import { MessageError } from '../protocol/refusal.ts';
import { type CanaryPolicy, chooseCanaries, createTrial, judge, noteConfirmation, type Trial } from './canaries.ts';
import { builtOn } from './personal.ts';
import {
  allOf,
  type Decision,
  newestOf,
  type PastRelease,
  type ProfileRecord,
  type Releases,
  recordOf,
  rollBackOf,
  type SharedRelease,
  takeNumber,
} from './releases.ts';
import type { Member } from './shadow.ts';

export interface RolloutPolicy {
  approval: 'automatic' | 'manual';
  canary?: CanaryPolicy;
}

export interface Fleet {
  all(): Member[];
  get(name: string): Member | undefined;
}

const PAST_MAX = { releases: 20, bytes: 4 * 2 ** 20 };

/** Notes what the gate decided. The model that it made, if any, is still to be offered. */
export function recordDecision(releases: Releases, decided: Omit<Decision, 'release'>, atMs: number): void {
  const record = recordOf(releases, decided.profile) ?? createRecord(decided);
  if (!releases.profiles.includes(record)) releases.profiles.push(record);
  Object.assign(record, { decision: decided, decidedAtMs: atMs });
  if (decided.calibration) releases.calibration = decided.calibration;
}

function createRecord(decision: ProfileRecord['decision']): ProfileRecord {
  return { waiting: null, trial: null, release: null, past: [], paused: null, decision, decidedAtMs: 0 };
}

export function canariesOf({ canaries }: Trial, fleet: Fleet): Member[] {
  return canaries.flatMap((name) => fleet.get(name) ?? []);
}

/** Whether time, or news from the devices, could move one of the profile's releases. */
export function isUnderWay({ trial, waiting, paused }: ProfileRecord, { approval }: RolloutPolicy): boolean {
  return trial !== null || (waiting !== null && paused === null && approval === 'automatic');
}

/** Changes one profile's record at one moment. What an operator may not do is a `MessageError`, and changes nothing. */
export class Rollout {
  readonly moves: Move[] = [];
  readonly #releases: Releases;
  readonly #record: ProfileRecord;
  readonly #policy: RolloutPolicy;
  readonly #nowMs: number;

  constructor(releases: Releases, record: ProfileRecord, policy: RolloutPolicy, nowMs: number) {
    this.#releases = releases;
    this.#record = record;
    this.#policy = policy;
    this.#nowMs = nowMs;
  }

  /** Takes the model that the gate's latest decision made. Without one, that decision scored the newest release again. */
  offer(model: Decision['release']): void {
    const record = this.#record;
    const { learned, nextId, score, unvalidated, reason } = record.decision;
    if (!model) {
      const newest = newestOf(record);
      if (newest && score !== null) Object.assign(newest, { score, unvalidated });
      return;
    }
    const release = takeNumber(this.#releases, model, this.#nowMs);
    this.#skipWaiting(`release ${release.number} overtook it`);
    record.waiting = { ...release, origin: release.number, learned, nextId, score, unvalidated, reason };
    this.#proceed();
    if (record.waiting) this.#move(record.waiting, 'waiting');
  }

  /** Looks at the canaries, and widens or halts their release when they have shown enough. */
  review(fleet: Fleet): void {
    const { trial } = this.#record;
    const { canary } = this.#policy;
    if (trial && !canary) this.#widen(trial, 'the profile no longer has canaries');
    if (trial && canary) {
      if (trial.canaries.length === 0) this.#findCanaries(trial, fleet, canary);
      const canaries = canariesOf(trial, fleet);
      noteConfirmation(trial, canaries, this.#nowMs);
      const { verdict, reason } = judge(trial, canaries, canary, this.#nowMs);
      if (verdict === 'widen') this.#widen(trial, reason);
      if (verdict === 'halt') this.rollBack({}, reason);
    }
    this.#proceed();
  }

  /** Moves a release one stage on: by default the one on trial, or else the one that waits. `stage` says where it is expected. */
  approve({ release: number, stage }: { release?: number; stage?: ApprovalStage }): void {
    const { trial, waiting } = this.#record;
    if (stage) this.#expect(stage, number);
    if (trial && stage !== 'waiting' && (number ?? trial.release.number) === trial.release.number) {
      this.#widen(trial, 'approved by an operator');
    } else if (!waiting || (number ?? waiting.number) !== waiting.number) {
      const instead = waiting ? `, but release ${waiting.number} does` : '';
      throw refusal(
        number === undefined ? 'no release awaits approval' : `release ${number} awaits no approval${instead}`,
      );
    } else if (trial) {
      throw refusal(`release ${trial.release.number} is still with the canaries: approve it or roll it back first`);
    } else this.#start(waiting);
  }

  /** Takes back the release on trial or else the current one, in favour of the one before it or of `to`. `from` says which is meant. */
  rollBack({ from, to }: { from?: number; to?: number }, reason: string): void {
    const { trial } = this.#record;
    const { from: faulty, to: before } = rollBackOf(this.#record);
    const target = to === undefined ? before : this.#find(to);
    if (!faulty || !target) throw refusal('there is no earlier release to roll back to');
    if ((from ?? faulty.number) !== faulty.number)
      throw refusal(`release ${faulty.number} has followed release ${from} meanwhile`);
    if (target.origin === faulty.origin) throw refusal(`release ${to} is the model that would be rolled back`);

    this.#record[trial ? 'trial' : 'release'] = null;
    this.#retire(faulty, 'rolledBack', reason);
    this.#move({ ...faulty, reason }, 'rolledBack');
    this.#record.isPinned = false;
    this.#record.paused = `release ${faulty.number} was rolled back: ${reason}`;
    this.#skipWaiting(`release ${faulty.number} was rolled back`);
    this.#publish(this.#reissue(target, `release ${target.number} again, in place of release ${faulty.number}`));
  }

  /** Keeps the whole profile on one model, by default the current one. */
  pin(number: number | undefined): void {
    const record = this.#record;
    const target = number === undefined ? record.release : this.#find(number);
    if (!target) throw refusal('the profile has no release to pin');
    record.paused = pinnedTo(target);
    record.isPinned = true;
    const { trial, release, paused } = record;
    if (target === trial?.release) this.#widen(trial, 'pinned by an operator');
    else if (trial || target !== release) {
      if (trial) this.#retire(trial.release, 'skipped', paused);
      record.trial = null;
      this.#skipWaiting(paused);
      this.#publish(this.#reissue(target, `release ${target.number} again, pinned by an operator`));
    }
  }

  resume(): void {
    if (this.#record.paused === null) throw refusal('releases are not paused');
    this.#record.paused = null;
    this.#record.isPinned = false;
    // The gate has yet to evaluate what was learned against the model that is back.
    if (!this.#record.waiting) this.#record.decision.learned = 0;
    this.#proceed();
  }

  /** Issues the current model again under the next number. A trial starts over, since its canaries take that too. */
  renumber(): void {
    const record = this.#record;
    const { trial, release } = record;
    if (release) this.#publish(this.#reissue(release, `release ${release.number} again, under a higher number`));
    if (trial) this.#try(this.#inTurn(trial.release));
  }

  #expect(stage: ApprovalStage, number: number | undefined): void {
    const { trial, waiting, release } = this.#record;
    const found = stage === 'waiting' ? waiting : trial?.release;
    if (found && (number ?? found.number) === found.number) return;
    const places = [
      [waiting, 'waits for approval'],
      [trial?.release, 'is with the canaries'],
      [release, 'is on every device'],
    ] as const;
    const facts = places.flatMap(([each, place]) => (each ? `release ${each.number} ${place}` : []));
    const expected = `${number === undefined ? 'no release is' : `release ${number} is not`} at the stage "${stage}"`;
    throw refusal([`${expected}, so nothing was approved`, ...facts].join('; '));
  }

  #proceed(): void {
    const { waiting, trial } = this.#record;
    if (waiting && !trial && isUnderWay(this.#record, this.#policy)) this.#start(waiting);
  }

  #start(waiting: SharedRelease): void {
    this.#record.waiting = null;
    // A first release has nothing to be compared with, and nothing to roll back to.
    if (this.#policy.canary && this.#record.release) this.#try(this.#inTurn(waiting));
    else this.#publish(this.#inTurn(waiting));
  }

  #try(release: SharedRelease): void {
    this.#record.trial = createTrial(release);
    this.#move(release, 'canary');
  }

  #findCanaries(trial: Trial, fleet: Fleet, policy: CanaryPolicy): void {
    const { release, decision } = this.#record;
    const members = fleet.all().filter(({ shadow }) => shadow.profile === decision.profile);
    const moment = { number: trial.release.number, current: release?.number ?? 0, nowMs: this.#nowMs };
    trial.canaries = chooseCanaries(members, policy, moment);
    // Until now they were given personal releases, whose numbers may have passed the trial's.
    const due = trial.canaries.length > 0 ? this.#inTurn(trial.release) : trial.release;
    if (due !== trial.release) this.#move(due, 'canary');
    trial.release = due;
  }

  #widen({ release }: Trial, why: string): void {
    this.#record.trial = null;
    this.#publish(this.#inTurn({ ...release, reason: `${release.reason}; ${why}` }));
  }

  #publish(release: SharedRelease): void {
    const before = this.#record.release;
    if (before) this.#retire(before, 'replaced', before.reason);
    this.#record.release = release;
    if (this.#record.isPinned) this.#record.paused = pinnedTo(release);
    this.#move(release, 'current');
  }

  /** Devices take only rising numbers, and some may have been given a higher one while this release waited. */
  #inTurn(release: SharedRelease): SharedRelease {
    const current = this.#record.release;
    const given = current ? [current, ...builtOn(this.#releases, current.number)] : [];
    return given.some(({ number }) => number > release.number) ? this.#reissue(release, release.reason) : release;
  }

  #reissue(release: SharedRelease, reason: string): SharedRelease {
    const { origin, learned, score, unvalidated } = release;
    return { ...takeNumber(this.#releases, release, this.#nowMs), origin, learned, score, unvalidated, reason };
  }

  #skipWaiting(reason: string): void {
    if (this.#record.waiting) this.#retire(this.#record.waiting, 'skipped', reason);
    this.#record.waiting = null;
  }

  #retire(release: SharedRelease, fate: PastRelease['fate'], reason: string): void {
    const { past } = this.#record;
    past.push({ ...release, fate, reason });
    const bytes = (): number => past.reduce((sum, each) => sum + each.bytes.length, 0);
    while (past.length > PAST_MAX.releases || (past.length > 1 && bytes() > PAST_MAX.bytes)) {
      // Candidates pile up during a long pause, and must not push out what devices have run.
      const skipped = past.findIndex((each) => each.fate === 'skipped');
      past.splice(Math.max(0, skipped), 1);
    }
  }

  #find(number: number): SharedRelease {
    const kept = allOf(this.#record);
    const found = kept.find((each) => each.number === number);
    if (!found)
      throw refusal(`the profile keeps no release ${number}, only ${kept.map((each) => each.number).join(', ')}`);
    return found;
  }

  #move({ number, reason }: SharedRelease, stage: Move['stage']): void {
    this.moves.push({ profile: this.#record.decision.profile, number, stage, reason });
  }
}

function pinnedTo({ number, origin }: SharedRelease): string {
  return `pinned to release ${number}${origin === number ? '' : `, which has the model of release ${origin}`}`;
}

function refusal(message: string): MessageError {
  return new MessageError('value', message);
}
