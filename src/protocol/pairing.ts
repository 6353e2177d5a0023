// How a phone joins a task, described in docs/devices.md.
import { conversionOf } from './foreign/units.ts';
import type { SignalInputs } from './messages.ts';

/** What the dashboard shows as a QR code. */
export interface Invitation {
  id: string;
  /** The phone page, with the secret in its fragment. */
  url: string;
  /** False when the gateway listens on loopback alone, or without the HTTPS that motion sensors need. */
  isReachable: boolean;
  isCertificateGenerated: boolean;
}

export interface InvitationState {
  /** 0 once it is used or has expired. */
  secondsLeft: number;
  device: string | null;
}

/** What a phone gets for the secret: all that it needs to be a device. */
export interface Membership {
  prefix: string;
  task: string;
  profile: string;
  device: string;
  /** Its password for the broker. */
  secret: string;
  publicKey: string;
  signal: SignalInputs;
  /** The task detects events, so a hold of any length teaches. */
  events?: true;
}

/** One of a task's channels that a phone can fill. */
export interface PhoneChannel {
  name: string;
  /** 0 to 2 are acceleration along x, y and z, and 3 to 5 rotation about them. */
  axis: number;
  /** From what browsers give to what the task takes. */
  factor: number;
}

/** Without a unit in the task, a phone sends what the simulator and the HAPT recordings hold. */
const SENSORS = [
  { pattern: /^(?:a|acc|accel|acceleration|accelerometer)[\s_.-]?([xyz])$/i, given: 'm/s2', usual: 'g' },
  { pattern: /^(?:g|gyr|gyro|gyroscope)[\s_.-]?([xyz])$/i, given: 'deg/s', usual: 'rad/s' },
];

export function phoneChannelsOf({ channels }: SignalInputs): PhoneChannel[] {
  return channels.flatMap(({ name, unit, scale = 1 }) =>
    SENSORS.flatMap(({ pattern, given, usual }, sensor) => {
      const [letter, conversion] = [name.match(pattern)?.[1], conversionOf(given, unit ?? usual)];
      if (!letter || !conversion) return [];
      return { name, axis: 3 * sensor + 'xyz'.indexOf(letter.toLowerCase()), factor: conversion[0] / scale };
    }),
  );
}
