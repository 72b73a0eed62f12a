"""A stand-in for chessboard, the neighbouring service that owns projects and their groups."""

import threading
from pathlib import Path
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from pin_identity.local.errors import StackError
from pin_identity.local.files import write_whole
from pin_identity.local.http_server import HttpServer, Reply, Request

PATH = "/internal/v1/projects"
Kind = Literal["Project", "ProjectGroup"]


class _Project(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")

    id: UUID | None = None
    company_id: UUID
    type: Kind = "Project"
    project_group_id: UUID | None = None


_Projects = TypeAdapter(dict[UUID, _Project])


class Chessboard:
    """Answers GET, PUT and DELETE at `PATH`/{id}. With a `file`, it remembers across restarts."""

    url: str

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._projects: dict[UUID, _Project] = {}
        self._changing = threading.Lock()

    def __enter__(self) -> Self:
        if self._file and self._file.exists():
            try:
                self._projects = _Projects.validate_json(self._file.read_bytes())
            except ValidationError as error:
                raise StackError(f"{self._file} is damaged ({_faults(error)}).") from error
        self._server = HttpServer()
        self._server.serve(self._answer)
        self.url = self._server.url
        return self

    def __exit__(self, *_: object) -> None:
        self._server.server_close()

    def put(
        self,
        id: UUID | str,
        *,
        company_id: UUID | str,
        type: Kind = "Project",
        project_group_id: UUID | str | None = None,
    ) -> None:
        given = {"company_id": company_id, "type": type, "project_group_id": project_group_id}
        self._change(UUID(str(id)), _Project.model_validate(given))

    def delete(self, id: UUID | str) -> None:
        self._change(UUID(str(id)), None)

    def _change(self, id: UUID, project: _Project | None) -> None:
        with self._changing:
            if project:
                self._projects[id] = project.model_copy(update={"id": id})
            else:
                self._projects.pop(id, None)
            if self._file:
                write_whole(self._file, _Projects.dump_json(self._projects, by_alias=True).decode())

    def _answer(self, request: Request) -> Reply:
        collection, _, last = request.path.rpartition("/")
        if collection != PATH:
            return Reply.error(404, f"Projects and groups are at {PATH}/{{id}}.")
        try:
            id = UUID(last)
        except ValueError:
            return Reply.error(400, "The id in the path must be a UUID.")
        match request.method:
            case "GET":
                return self._show(id)
            case "PUT":
                try:
                    self._change(id, _Project.model_validate_json(request.body))
                except ValidationError as error:
                    return Reply.error(400, _faults(error))
                return self._show(id)
            case "DELETE":
                self.delete(id)
                return Reply(204)
        return Reply.error(405)

    def _show(self, id: UUID) -> Reply:
        if project := self._projects.get(id):
            return Reply.json(200, project.model_dump(mode="json", by_alias=True))
        return Reply.error(404)


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'JSON'}: {fault['msg']}" for fault in error.errors()
    )
