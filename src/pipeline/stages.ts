// Operators over streams of events that are told apart by their `type`.
import { filter, type MonoTypeOperatorFunction, Observable, type OperatorFunction, tap } from 'rxjs';

interface Typed {
  type: string;
}

type Stage<Event> = ((event: Event) => Iterable<Typed>) | ((event: Event) => void);

type Stages<Event extends Typed> = {
  [Type in Event['type']]?: Stage<Extract<Event, { type: Type }>>;
};

type ResultsOf<Given> = {
  [Type in keyof Given]: Given[Type] extends (event: never) => Iterable<infer Result> ? Result : never;
}[keyof Given];

/**
 * Replaces each event by what the stage for its type gives, if anything, and passes on those that have no stage. It is
 * `mergeMap` without the subscription that this would make for each event.
 */
export function on<Event extends Typed, Given extends Stages<Event>>(
  stages: Given & Stages<Event>,
): OperatorFunction<Event, Exclude<Event, { type: keyof Given }> | ResultsOf<Given>> {
  const byType = new Map(Object.entries(stages) as [string, (event: Event) => Iterable<Typed> | undefined][]);
  return (events$) =>
    new Observable<Typed>((subscriber) =>
      events$.subscribe({
        next(event) {
          const stage = byType.get(event.type);
          if (!stage) return subscriber.next(event);
          try {
            for (const result of stage(event) ?? []) subscriber.next(result);
          } catch (error) {
            subscriber.error(error);
          }
        },
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      }),
    ) as Observable<never>;
}

/** Shows each event to the function for its type, and passes them all on. */
export function watch<Event extends Typed>(
  watchers: NoInfer<{ [Type in Event['type']]?: (event: Extract<Event, { type: Type }>) => unknown }>,
): MonoTypeOperatorFunction<Event> {
  const byType = new Map(Object.entries(watchers) as [string, (event: Event) => unknown][]);
  return tap((event) => byType.get(event.type)?.(event));
}

export function ofType<Event extends Typed, Type extends Event['type']>(
  type: Type,
): OperatorFunction<Event, Extract<Event, { type: Type }>> {
  return filter((event): event is Extract<Event, { type: Type }> => event.type === type);
}
