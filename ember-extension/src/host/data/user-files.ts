// Ember's files among the user's files on the server.

import { base64 } from '../../io/base64';
import { context } from '../api/context';
import { host } from '../api/modules';
import { watchRequests } from '../api/requests';
import { checked, post } from '../api/server';

export function userHandle(): string {
  return host.getCurrentUserHandle();
}

export const ANSWERS_FILE = 'ember-answers.json';
export const LIBRARY_FILE = 'ember-library.json';
export const FILES_AT_START = [ANSWERS_FILE, 'ember-options.json', 'ember-variables.json'];

/** Nothing if there is no such file. */
export async function readUserFile(name: string): Promise<string | undefined> {
  protectUserFiles('ember', [...FILES_AT_START, LIBRARY_FILE]);
  const response = await fetch(`/user/files/${name}`, { cache: 'no-cache' });
  return response.status === 404 ? undefined : checked(response).text();
}

export async function writeUserFile(name: string, text: string): Promise<void> {
  await post('/api/files/upload', { name, data: await base64(new Blob([text])) });
}

export async function deleteUserFile(name: string): Promise<void> {
  await post('/api/files/delete', { path: `user/files/${name}` });
}

/** The host's clean-up offers to delete a file that no list of attachments names. No character has this avatar. */
export function protectUserFiles(avatar: string, names: string[]): void {
  const attachments = (context().extensionSettings['character_attachments'] ??= {});
  attachments[avatar] = names.map((name) => ({
    url: `/user/files/${name}`,
    name,
    size: 0,
    created: 0,
  }));
}

/** The lists reach the server only with the host's next save of its settings, and a stale tab's are short. */
export function keepOutOfCleanUp(): void {
  watchRequests(['/api/data-maid/report'], async (_, request) => {
    const response = await request();
    if (!response.ok) return response;
    const found = (await response.json()) as { report: { files: { name: string }[] } };
    const isOwn = /^ember-((answers|library|options|variables|outside-code|card-\w+)\.json|code-\w+\.txt)$/;
    found.report.files = found.report.files.filter(({ name }) => !isOwn.test(name));
    return Response.json(found);
  });
}
