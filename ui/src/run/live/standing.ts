// What can be said of a run, and done with it, in its present state.

import type { Attempt, FailureClass, FileStat, Run, Task } from "../../api/protocol.generated";

export function hasAcceptedWork(run: Run): boolean {
  return run.tip !== run.base.commit;
}

export function canMerge(run: Run): boolean {
  return ["accepted", "partial", "cancelled"].includes(run.status) && hasAcceptedWork(run);
}

export function canRetry(run: Run, task: Task): boolean {
  return run.status !== "merged" && ["failed", "partial", "cancelled"].includes(task.status);
}

export function canCleanUp(run: Run): boolean {
  return run.status !== "running" && run.tasks.some((task) => task.worktree !== null);
}

export function unmetDependencies(run: Run, index: number): number {
  const dependencies = run.plan.tasks[index]?.depends_on ?? [];
  return run.tasks.filter((task) => dependencies.includes(task.id) && task.status !== "accepted").length;
}

export function totalOf(files: FileStat[]): { added: number; removed: number } {
  return {
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
  };
}

/** What the host finds only after it has compared the work with the scope. */
const AFTER_SCOPE = new Set<FailureClass>(["evidence", "check", "review", "conflict"]);

export function stayedInScope({ work, rejection }: Attempt): boolean {
  return work !== null && (rejection === null || AFTER_SCOPE.has(rejection.class));
}
