// Keeps a running instance's status record and its status.html up to date. A failure to write either is ignored.
#pragma once

#include <future>

#include "base/stopwatch.h"
#include "queue/work_queue.h"
#include "status/status_record.h"

namespace nightjar {

class StatusBoard {
 public:
  // Goes on from the speeds that the last run left.
  explicit StatusBoard(const QueueSettings& settings);

  // Call it about once a second. The files are written on another thread.
  void update(std::vector<CardStatus> cards);

  // The jobs that were last seen stay in the record, to show how far they had come.
  void close(const std::vector<CardStatus>& cards);

 private:
  void merge(std::vector<CardStatus> cards);
  void write(const StatusRecord& record, bool running, bool page) const;

  FolderSettings files_;
  StatusRecord record_;
  Stopwatch sinceRecord_, sincePage_;
  bool written_ = false;
  std::future<double> writing_;  // gives the seconds until the page is due again
  double secondsBetweenPages_ = 0;
};

}  // namespace nightjar
