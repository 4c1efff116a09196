from servestatic.middleware import ServeStaticMiddleware


class IndexedOnce(ServeStaticMiddleware):
    """Each test client loads the middleware anew, and would look at every static file again."""

    index = {}

    def add_files_from_finders(self):
        if not self.index:
            super().add_files_from_finders()
            self.index.update(self.files)
        self.files.update(self.index)
