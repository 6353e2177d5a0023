import type { JSX } from 'preact';
import { setToken, wasTokenRefused } from '../session.ts';

export function SignIn(): JSX.Element {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const given = `${new FormData(event.currentTarget as HTMLFormElement).get('token')}`;
    setToken(given.trim().replace(/^.*#token=/, ''));
  }
  return (
    <main class="sign-in">
      <span class="wordmark">
        <img src="icon.svg" alt="" width="22" height="22" /> Whittle
      </span>
      <h1>This gateway needs its operator’s token.</h1>
      <p>
        Run <code>whittle dashboard</code> beside the gateway’s state folder and open the link that it prints, or paste
        the token here.
      </p>
      <form class="tools" onSubmit={submit}>
        <input name="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      {wasTokenRefused() && (
        <p class="problem" role="alert">
          The gateway did not accept that token.
        </p>
      )}
    </main>
  );
}
